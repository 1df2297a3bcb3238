#include "harness/plot/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "harness/base/atomic_file.h"
#include "harness/base/program.h"
#include "harness/plot/catalogue.h"
#include "harness/results/context.h"
#include "harness/results/overview.h"

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>sudoku-bench report</title>\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;\n"
    "  max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }\n"
    "h1 { line-height: 1.2 } h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }\n"
    "h3 { font-size: 1rem; margin: 1.5rem 0 .3rem } li { margin: .3rem 0 }\n"
    ".wide { overflow-x: auto } table { border-collapse: collapse; font-size: .9rem }\n"
    "th, td { padding: .2rem .7rem; text-align: left; white-space: nowrap }\n"
    "th { border-bottom: 1px solid #999 } tr:nth-child(odd) td { background: #f4f4f4 }\n"
    ".n { text-align: right; font-variant-numeric: tabular-nums }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: .1rem 1rem }\n"
    "dt, figcaption { color: #555 } dd { margin: 0 } summary { cursor: pointer }\n"
    "figure { margin: 2rem 0; break-inside: avoid } img { width: 100% }\n"
    "</style>\n<h1>What threading costs on this machine</h1>\n";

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

int page_add_figure(FILE *gallery, const char *svg, const char *name, const char *caption)
{
    static const char ending[] = "</svg>";
    FILE *in = fopen(svg, "re");
    if (!in)
        return fail(EXIT_UNFINISHED, "cannot read %s: %s", svg, strerror(errno));
    /* As an image, because inline figures would share their IDs. */
    fprintf(gallery, "<figure id=\"%s\"><img alt=\"Figure: %s\" ", name, name);
    fputs("src=\"data:image/svg+xml;base64,", gallery);
    put_base64(gallery, in);
    fprintf(gallery, "\">\n<figcaption>%s</figcaption></figure>\n", caption);

    /* gnuplot does not report a failed write. */
    char tail[32] = "";
    bool whole = fseek(in, 1 - (long)sizeof tail, SEEK_END) == 0 &&
                 fread(tail, 1, sizeof tail - 1, in) > 0 && strstr(tail, ending);
    fclose(in);
    return whole ? 0 : fail(EXIT_UNFINISHED, "%s was cut short; is the disk full?", svg);
}

static void put_fact(FILE *out, const char *name, char *text)
{
    fprintf(out, "<dt>%s<dd>", name);
    put_styled(out, text, TABLE_HTML);
    putc('\n', out);
    free(text);
}

static void put_machine(FILE *out, const json_t *context)
{
    const json_t *topology = json_object_get(context, "topology");
    int cpus = context_cpus(context),
        cores = (int)json_integer_value(json_object_get(topology, "cores"));
    fputs("<dl>\n", out);
    put_fact(out, "Machine",
             must_format("%s; %d CPU%s on %d core%s", context_text(context, "cpu"), cpus,
                         plural(cpus), cores, plural(cores)));
    put_fact(out, "System",
             must_format("%s; governor %s", context_text(context, "kernel"),
                         context_text(context, "governor")));
    put_fact(out, "Build",
             must_format("sudoku-bench %s, commit %s; %s %s; %s", context_text(context, "version"),
                         context_text(context, "commit"), context_text(context, "compiler"),
                         context_text(context, "flags"), context_text(context, "openmp_runtime")));
    put_fact(out, "Date", must_format("%.10s", context_text(context, "date")));
    fputs("</dl>\n", out);
}

static void put_warnings(FILE *out, const json_t *warnings)
{
    size_t count = json_array_size(warnings);
    fputs(count ? "<h2>Warnings</h2>\n<ul>\n" : "", out);
    for (size_t i = 0; i < count; i++) {
        const json_t *warning = json_array_get(warnings, i);
        bool is_new = json_is_string(warning);
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= !json_equal(warning, json_array_get(warnings, earlier));
        if (is_new) {
            fputs("<li>", out);
            put_styled(out, json_string_value(warning), TABLE_HTML);
            putc('\n', out);
        }
    }
    fputs(count ? "</ul>\n" : "", out);
}

/* Returns whether there were any default cases. */
static bool put_headline(FILE *out, const struct results *catalogue)
{
    struct results headline = {0};
    for (int i = 0; i < catalogue->count; i++)
        if (sweep_includes(sweep_next(catalogue->schema, NULL), &catalogue->records[i].asked))
            *results_add(&headline, &catalogue->records[i].asked) = catalogue->records[i];
    overview_print(out, &headline, TABLE_HTML);
    free(headline.records); /* they only borrowed their samples */
    return headline.count > 0;
}

int page_write(const char *path, const struct results *catalogue, const char *gallery)
{
    struct atomic_file file;
    int status = atomic_file_open(&file, path);
    if (status)
        return status;
    FILE *out = file.stream;
    struct findings findings = findings_of(catalogue);
    struct results newest = catalogue_newest(catalogue);
    fputs(HEAD, out);
    put_machine(out, catalogue->context);
    fputs("<h2>Advice</h2>\n", out);
    advice_print(out, &findings, TABLE_HTML);
    fputs(
        "<h2>Summary</h2>\n<p>Every timed answer was verified. A median is taken over trials, each "
        "a fresh process, and CPU time is that of all workers.</p>\n",
        out);
    bool has_headline = put_headline(out, &newest);
    fprintf(out, "<details%s><summary>All %d case%s</summary>\n", has_headline ? "" : " open",
            newest.count, plural(newest.count));
    overview_print(out, &newest, TABLE_HTML);
    fputs("</details>\n<details><summary>Fixed costs and break-even points</summary>\n", out);
    findings_print(out, &findings, TABLE_HTML);
    fputs("</details>\n", out);
    put_warnings(out, json_object_get(catalogue->context, "warnings"));
    fprintf(out, "<h2>Figures</h2>\n%s</html>\n", gallery);
    free(findings.of);
    free(newest.records);
    return atomic_file_commit(&file, 1);
}
