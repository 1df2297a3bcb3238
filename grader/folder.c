#include "grader/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/atomic_file.h"
#include "harness/base/program.h"

static bool stays_inside(const char *name)
{
    char *enclosed = must_format("/%s/", name);
    bool inside = !strstr(enclosed, "//") && !strstr(enclosed, "/../") &&
                  strcmp(strrchr(name, '/') ? strrchr(name, '/') + 1 : name, ".") != 0;
    free(enclosed);
    return inside;
}

static const char *without_dot_slash(const char *path)
{
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

/* Whether an argument names a file of the user's. A bare word that happens to name a folder, such
 * as the "run" of `go run`, does not; nor does the name that the grid will have. */
static bool names_users_file(const char *argument, const char *extra_file)
{
    struct stat file;
    if (extra_file && strcmp(without_dot_slash(argument), without_dot_slash(extra_file)) == 0)
        return false;
    return stat(argument, &file) == 0 && (!S_ISDIR(file.st_mode) || strpbrk(argument, "./"));
}

static char *with_grid_file(const char *argument)
{
    char *text = must_format("%s", argument);
    for (char *mark; (mark = strstr(text, "{}"));) {
        char *old = text;
        text = must_format("%.*s" GRID_FILE "%s", (int)(mark - old), old, mark + 2);
        free(old);
    }
    return text;
}

int folder_plan_make(struct folder_plan *plan, char *const *command, const char *extra_file,
                     enum format layout)
{
    if (extra_file && !stays_inside(extra_file))
        return fail(EXIT_USAGE, "--file takes a file name inside the program's folder, not '%.80s'",
                    extra_file);
    const char *temporary = getenv("TMPDIR");
    temporary = temporary && *temporary ? temporary : "/tmp";
    char *parent = realpath(temporary, NULL), *here = parent ? getcwd(NULL, 0) : NULL;
    if (!here) {
        int status = fail(EXIT_UNFINISHED, "cannot use the folder %s: %s", parent ? "." : temporary,
                          strerror(errno));
        free(parent);
        return status;
    }

    size_t count = 0;
    while (command[count])
        count++;
    char **argv = must_alloc(count + 1, sizeof *argv);
    for (size_t i = 0; i < count; i++) {
        const char *word = command[i];
        if (i == 0 ? !strchr(word, '/') : !names_users_file(word, extra_file))
            argv[i] = with_grid_file(word);
        else if (*word == '/')
            argv[i] = must_format("%s", word);
        else
            argv[i] = must_format("%s/%s", here, without_dot_slash(word));
    }
    free(here);
    *plan = (struct folder_plan){
        .parent = parent, .extra_file = extra_file, .layout = layout, .argv = argv};
    return 0;
}

void folder_plan_free(struct folder_plan *plan)
{
    for (char **word = plan->argv; *word; word++)
        free(*word);
    free(plan->argv);
    free(plan->parent);
}

/* Also makes the folders that `name` passes through. */
static int write_grid(const char *name, enum format layout, const struct sudoku_grid *grid)
{
    int status = 0;
    for (const char *slash = name; !status && (slash = strchr(slash, '/')); slash++) {
        char *folder = must_format("%.*s", (int)(slash - name), name);
        status = make_folder(folder);
        free(folder);
    }
    FILE *file = status ? NULL : fopen(name, "w");
    if (file)
        format_write_grid(file, layout, 1, grid);
    if (!status && (!file || fclose(file) != 0))
        status = fail(EXIT_UNFINISHED, "cannot write %s: %s", name, strerror(errno));
    return status;
}

int folder_enter(const struct folder_plan *plan, const struct sudoku_grid *grid, char **path)
{
    char *name = must_format("%s/sudoku-grade-XXXXXX", plan->parent);
    *path = mkdtemp(name);
    if (!*path || chdir(name) != 0) {
        int status =
            fail(EXIT_UNFINISHED, "cannot make a folder in %s: %s", plan->parent, strerror(errno));
        if (!*path)
            free(name);
        return status;
    }
    int status = write_grid(GRID_FILE, plan->layout, grid);
    return status || !plan->extra_file ? status : write_grid(plan->extra_file, plan->layout, grid);
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

void folder_remove(char *path)
{
    enum { OPEN_FOLDERS = 16 };
    if (path && nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT) != 0 &&
        errno != ENOENT)
        tell("cannot remove %s: %s", path, strerror(errno));
    free(path);
}
