#include "harness/trial/facts.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/program.h"
#include "harness/results/context.h"
#include "harness/runtime/work.h"
#include "strategies/affinity.h"
#include "strategies/registry.h"

/* Long enough for the other workers to wake, and take a task each. */
enum { LINGER_US = 500 };

static int look_at_mask(struct job *job, int task, int worker)
{
    const struct strategy_setup *setup = &((struct work *)job)->team->setup;
    (void)task;
    if (worker < 0 || !affinity_is_only(setup->cpus[worker % setup->cpu_count]))
        *setup->unpinned = true;
    usleep(LINGER_US);
    return 1;
}

static void look_at_masks(struct team *team)
{
    struct arena arena = team_arena(team);
    struct work *work = work_for_each_worker(team, &arena, look_at_mask);
    if (!work)
        out_of_memory();
    work_run(work);
    arena_free(arena);
}

static int list_library(struct dl_phdr_info *library, size_t size, void *out)
{
    (void)size;
    fprintf(out, "%s\n", library->dlpi_name);
    return 0;
}

/* A stream on zeroed text, that leaves its last byte alone. */
static FILE *open_text(char *text, size_t room)
{
    FILE *out = fmemopen(text, room - 1, "w");
    if (!out)
        out_of_memory();
    return out;
}

void facts_gather(struct trial_facts *facts, struct team *team, const struct bench_case *asked)
{
    if (team->setup.cpus)
        look_at_masks(team);
    facts->unpinned = *team->setup.unpinned;
    FILE *out = open_text(facts->libraries, sizeof facts->libraries);
    dl_iterate_phdr(list_library, out);
    fclose(out);
    const struct strategy_entry *entry = strategy_find(asked->strategy);
    if (entry && entry->describe) {
        entry->describe(out = open_text(facts->settings, sizeof facts->settings), entry,
                        &team->setup);
        fclose(out);
    }
}

static json_t *object_in(json_t *parent, const char *key)
{
    if (!json_object_get(parent, key))
        json_object_set_new(parent, key, json_object());
    return json_object_get(parent, key);
}

static bool is_for_threading(const char *name)
{
    bool known = strncmp(name, "libc.so", strlen("libc.so")) == 0 ||
                 strncmp(name, "libpthread.so", strlen("libpthread.so")) == 0;
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
        known |= (*each)->library && strncmp(name, (*each)->library, strlen((*each)->library)) == 0;
    return known;
}

/* The name that it was loaded by may be a link, to a file whose own name has the version. */
static void add_library(json_t *libraries, const char *path)
{
    const char *name = basename(path);
    if (!is_for_threading(name) || json_object_get(libraries, name))
        return;
    char *real = realpath(path, NULL);
    json_object_set_new(libraries, name,
                        json_pack("{so so}", "file", json_of_text(basename(real ? real : path)),
                                  "hash", file_hash(path)));
    free(real);
}

void facts_record(const struct trial_facts *facts, const struct bench_case *asked, json_t *context)
{
    if (!context)
        return;
    char *lines = must_format("%.*s", (int)sizeof facts->libraries, facts->libraries);
    for (char *rest = lines; rest;)
        add_library(object_in(context, "libraries"), strsep(&rest, "\n"));
    free(lines);
    char *label = case_label(asked, NULL);
    lines = must_format("%.*s", (int)sizeof facts->settings, facts->settings);
    for (char *rest = lines; rest && *rest;) {
        char *value = strsep(&rest, "\n"), *name = strsep(&value, "=");
        json_object_set_new(object_in(object_in(context, "settings_in_effect"), label), name,
                            json_of_text(value ? value : ""));
    }
    free(lines);
    free(label);
}
