#include "harness/plot/report_folder.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/results/context.h"
#include "support/atomic_file.h"
#include "support/program.h"

#define LIST_NAME ".sudoku-bench.json"

static void add_file(json_t *hashes, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    json_object_set_new(hashes, name, file_hash(path));
}

/* A report of release 3 or earlier has no list. Its page is known by how it begins, and it holds a
 * copy of each SVG file that belongs to it. The PNG file of the same name was drawn with that one.
 */
static json_t *list_files_of_page(const char *folder)
{
    json_t *hashes = json_object();
    g_autofree char *path = g_build_filename(folder, REPORT_PAGE, NULL), *page = NULL;
    if (!file_begins_like(path, "<!DOCTYPE html>*href=\"data:,\">\n<title>*</title>\n<style>\n"
                                "body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a;*") ||
        !g_file_get_contents(path, &page, NULL, NULL))
        return hashes;
    add_file(hashes, folder, REPORT_PAGE);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *svg_path = g_build_filename(folder, name, NULL), *svg = NULL;
        gsize size;
        if (!g_str_has_suffix(name, ".svg") || !g_file_get_contents(svg_path, &svg, &size, NULL))
            continue;
        g_autofree char *stem = g_strndup(name, strlen(name) - strlen(".svg"));
        g_autofree char *tag = g_strdup_printf("<figure id=\"%s\"", stem);
        g_autofree char *copy = g_base64_encode((const guchar *)svg, size);
        g_autofree char *png = g_strconcat(stem, ".png", NULL);
        if (size > 0 && strstr(page, tag) && strstr(page, copy)) {
            add_file(hashes, folder, name);
            add_file(hashes, folder, png);
        }
    }
    return hashes;
}

/* Returns a new object that has the hash of each file of the earlier report, under its name. */
static json_t *list_earlier_files(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LIST_NAME, NULL);
    json_t *hashes = json_load_file(path, 0, NULL);
    return hashes ? hashes : list_files_of_page(folder);
}

/* Returns whether the file is there, and is not as the earlier report wrote it. */
static bool belongs_to_user(const json_t *earlier, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat file;
    if (lstat(path, &file) != 0)
        return false;
    if (!S_ISREG(file.st_mode) || strchr(name, '/'))
        return true;
    json_auto_t *hash = file_hash(path);
    return !json_is_string(hash) || !json_equal(hash, json_object_get(earlier, name));
}

int report_folder_check(const char *folder)
{
    json_auto_t *earlier = list_earlier_files(folder);
    if (belongs_to_user(earlier, folder, REPORT_PAGE))
        return fail(EXIT_USAGE,
                    "the report would overwrite %s/" REPORT_PAGE ", which this program did not "
                    "write or which has been edited; move it, or choose another folder with --to",
                    folder);
    return 0;
}

int report_folder_draft(const char *folder, char **draft)
{
    int status = make_folder(folder);
    if (status)
        return status;
    g_autofree char *real = realpath(folder, NULL);
    *draft = real ? g_build_filename(real, ".draft-XXXXXX", NULL) : NULL;
    if (!*draft || !g_mkdtemp(*draft))
        return fail(EXIT_UNFINISHED, "cannot write %s: %s", folder, strerror(errno));
    return 0;
}

static void delete_earlier_files(json_t *earlier, const char *folder)
{
    for (void *at = json_object_iter(earlier); at; at = json_object_iter_next(earlier, at)) {
        g_autofree char *path = g_build_filename(folder, json_object_iter_key(at), NULL);
        if (!belongs_to_user(earlier, folder, json_object_iter_key(at)))
            unlink(path);
    }
}

/* Moves each file of the draft into the folder, unless its name is taken, and lists it. */
static int move_draft(const char *folder, const char *draft, json_t *written)
{
    g_autoptr(GDir) entries = g_dir_open(draft, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *from = g_build_filename(draft, name, NULL);
        g_autofree char *to = g_build_filename(folder, name, NULL);
        if (belongs_to_user(NULL, folder, name))
            tell("%s is not from an earlier report, so it stays; the new figure is in the page",
                 to);
        else if (rename(from, to) == 0)
            add_file(written, folder, name);
        else
            return fail(EXIT_UNFINISHED, "cannot write %s: %s", to, strerror(errno));
    }
    return 0;
}

int report_folder_publish(const char *folder, const char *draft)
{
    g_autofree char *list_path = g_build_filename(folder, LIST_NAME, NULL);
    struct atomic_file list;
    int status = report_folder_check(folder);
    if (!status && !(status = atomic_file_open(&list, list_path))) {
        json_auto_t *earlier = list_earlier_files(folder), *written = json_object();
        delete_earlier_files(earlier, folder);
        status = move_draft(folder, draft, written);
        json_dumpf(written, list.stream, JSON_INDENT(1) | JSON_SORT_KEYS);
        status = worse_status(status, atomic_file_commit(&list, 1));
    }
    remove_folder(draft);
    return status;
}
