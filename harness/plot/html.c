#include "harness/plot/html.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "strategies/registry.h"
#include "support/program.h"
#include "support/table.h"

static const char STYLE[] =
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;\n"
    "  max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1, h2 { line-height: 1.2 } h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }\n"
    "h3 { font-size: 1rem; margin: 1.5rem 0 .3rem } li { margin: .3rem 0 }\n"
    ".wide { overflow-x: auto } table { border-collapse: collapse; font-size: .85rem }\n"
    "th, td { padding: .2rem .45rem; text-align: left; overflow-wrap: normal }\n"
    "th { border-bottom: 1px solid #999 } tr:nth-child(odd) td { background: #f4f4f4 }\n"
    ".n { text-align: right; font-variant-numeric: tabular-nums } td.n { white-space: nowrap }\n"
    "dl { display: grid; grid-template-columns: fit-content(40%) 1fr; gap: .1rem 1rem }\n"
    "dd { margin: 0 } code { white-space: nowrap }\n"
    "dt i { display: inline-block; width: .7em; height: .7em; margin-right: .5em }\n"
    ".facts dt, figcaption, .aside { color: #555 }\n"
    "figcaption, .aside { font-size: .9rem; margin: .4rem 0 }\n"
    ".opening, .warnings { margin: 1rem 0; padding: .5rem 1rem .5rem 2rem }\n"
    ".opening { background: #eef4fa; border-left: 4px solid #0b5394 }\n"
    ".warnings { background: #fff6e0; border-left: 4px solid #b36b00 }\n"
    "details { margin: .6rem 0 } details details { margin-left: 1rem }\n"
    "summary { cursor: pointer; color: #0b5394 } a { color: #0b5394 }\n"
    "figure { margin: 1.5rem 0; break-inside: avoid } img { width: 100%; display: block }\n"
    /* On a phone, a figure scrolls sideways, since its text would be too small if it shrank. */
    "@media screen { img { min-width: 42rem } }\n"
    "@media screen and (max-width: 44rem) { h1 { font-size: 1.5rem }\n"
    "  figcaption::before { content: 'Scroll sideways to see the whole figure. ' } }\n"
    /* On paper, each figure stands beside its answer, and what is still folded is left out. */
    "@page { margin: 10mm }\n"
    "@media print { html { font-size: 8.5pt }\n"
    "  body { font-size: 1rem; line-height: 1.25; max-width: none; margin: 0; padding: 0 }\n"
    "  h1 { font-size: 1.6rem; margin: 0 } h2 { font-size: 1.2rem; margin: .6rem 0 .3rem }\n"
    "  h3 { break-after: avoid } p, .opening, .warnings { margin: .4rem 0 }\n"
    "  .opening, .warnings { padding-block: .1rem } figcaption { font-size: .8rem; margin: 0 }\n"
    "  section { display: flow-root; break-inside: avoid } details { clear: both }\n"
    "  section > p, section > h3, section > .wide { float: left; clear: left; width: 41% }\n"
    "  section > figure { float: right; width: 57%; margin: 0 }\n"
    "  section > .wide td.n { white-space: normal } th, td { padding: .1rem .25rem }\n"
    "  details table { font-size: .8rem } details:not([open]), .screen { display: none }\n"
    "  .wide { overflow: visible } }\n";

void html_text(FILE *out, const char *before, const char *text, const char *after)
{
    char *safe = text_format("%s", text);
    fputs(before, out);
    put_styled(out, safe, TABLE_HTML);
    fputs(after, out);
    free(safe);
}

int html_begin(struct atomic_file *file, const char *path, const char *title)
{
    int status = atomic_file_open(file, path);
    if (status)
        return status;
    fprintf(file->stream,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<link rel=\"icon\" "
            "href=\"data:,\">\n<title>%s</title>\n<style>\n%s</style>\n<h1>%s</h1>\n",
            title, STYLE, title);
    return 0;
}

int html_end(struct atomic_file *file, const struct plotter *plotter)
{
    if (plotter->status) {
        atomic_file_discard(file);
        return plotter->status;
    }
    fputs("</html>\n", file->stream);
    return atomic_file_commit(file, 1);
}

void html_warnings(FILE *out, const json_t *context)
{
    const json_t *warnings = json_object_get(context, "warnings");
    size_t count = json_array_size(warnings);
    fputs(count ? "<ul class=\"warnings\">\n" : "", out);
    for (size_t i = 0; i < count; i++) {
        char *text = text_format("Warning: %s", json_string_value(json_array_get(warnings, i)));
        put_list_item(out, text, TABLE_HTML);
        free(text);
    }
    fputs(count ? "</ul>\n" : "", out);
}

static void put_key_entry(FILE *out, const char *strategy)
{
    const struct strategy_entry *entry = strategy_find(strategy);
    fprintf(out, "<dt><i style=\"background: #%06x\"></i>", strategy_colour(strategy));
    html_text(out, "", strategy, "<dd>");
    if (entry)
        html_text(out, "<b>", entry->key, ":</b> ");
    html_text(out, "", entry ? entry->strategy.summary : "a plug-in of your own", "\n");
}

void html_key(FILE *out, const struct results *results)
{
    /* This object is a set of names. The built-in strategies are taken out of it in the order of
     * the registry, which leaves the plug-ins. */
    json_t *names = json_object();
    for (int i = 0; i < results->count; i++)
        json_object_set_new_nocheck(names, results->records[i].asked.strategy, json_true());
    fputs("<details id=\"key\"><summary>The strategies</summary>\n<dl>\n", out);
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        if (json_object_del(names, (*each)->strategy.name) == 0)
            put_key_entry(out, (*each)->strategy.name);
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        put_key_entry(out, json_object_iter_key(at));
    fputs("</dl></details>\n", out);
    json_decref(names);
}

static void put_base64(FILE *out, FILE *in)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t got = 3; got == 3;) {
        unsigned char bytes[3] = {0};
        got = fread(bytes, 1, sizeof bytes, in);
        unsigned bits = (unsigned)(bytes[0] << 16 | bytes[1] << 8 | bytes[2]);
        for (size_t i = 0; got && i < 4; i++)
            putc(i <= got ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
    }
}

void html_figure(FILE *out, struct plotter *plotter, const struct drawn_figure *figure, bool folded)
{
    if (plotter->status)
        return;
    char *svg = must_format("%s/%s.svg", plotter->folder, figure->name);
    FILE *in = fopen(svg, "re");
    if (in) {
        if (folded)
            html_text(out, "<details><summary>", figure->title, "</summary>\n");
        /* The SVG goes in as an image, because the IDs within inline figures would collide. */
        html_text(out, "<figure id=\"", figure->name, "\">");
        html_text(out, "<div class=\"wide\"><img alt=\"", figure->title,
                  "\" src=\"data:image/svg+xml;base64,");
        put_base64(out, in);
        html_text(out, "\"></div>\n<figcaption>", figure->caption, "</figcaption></figure>\n");
        fputs(folded ? "</details>\n" : "", out);
        fclose(in);
    } else {
        plotter->status = fail(EXIT_UNFINISHED, "cannot read %s: %s", svg, strerror(errno));
    }
    free(svg);
}
