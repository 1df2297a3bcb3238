/* Tests that a watched run leads to the right lines, and a profile to the right causes. */
#include <stdlib.h>
#include <string.h>

#include "profiler/losses.h"
#include "support/command.h"
#include "support/text.h"
#include "tests/unit.h"

static int attach(void *watcher, const char *path)
{
    (void)path;
    watcher_attach(watcher);
    return 0;
}

/* Watches tests/programs/subject.c at a task, and requires that most of a use is at the line that
 * has that comment. */
static void assert_seen(const char *task, enum use use, const char *comment)
{
    g_autofree char *subject = text_format("%s/tests/programs/subject", getenv("BUILD")),
                    *source = NULL;
    struct profile profile = {.cpus = 2};
    for (int run = 0; run < 3; run++) {
        struct watcher watcher;
        assert_int_equal(watcher_start(&watcher, 100e6, profile.cpus), 0);
        const struct command_result result =
            command_run(&(struct command){.argv = (char *[]){subject, (char *)task, NULL},
                                          .prepare = attach,
                                          .context = &watcher});
        watcher_stop(&watcher);
        assert_int_equal(result.child.end, CHILD_EXITED);
        profile_add(&profile, &watcher, result.start_ns, result.start_ns + result.ns);
        watcher_free(&watcher);
    }
    const struct site *most = profile.sites->pdata[0];
    for (guint i = 0; i < profile.sites->len; i++)
        if (((struct site *)profile.sites->pdata[i])->ns[use] > most->ns[use])
            most = profile.sites->pdata[i];
    assert_true(most->place.line > 0 && g_file_get_contents(most->place.file, &source, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(source, "\n", 0);
    assert_non_null(strstr(lines[most->place.line - 1], comment));
    profile_free(&profile);
}

TEST(idle_cpus_belong_to_the_line_of_a_thread_that_works_alone)
{
    assert_seen("work", USE_SERIAL, "the work");
}

TEST(a_sleep_in_a_library_belongs_to_the_programs_call)
{
    assert_seen("sleep", USE_BLOCKING, "the sleep");
}

TEST(the_cost_of_threads_belongs_to_the_line_that_makes_them)
{
    assert_seen("threads", USE_DISPATCH, "the making of threads");
}

/* A program that works for a second on one thread, at line 1. */
struct made_up {
    double seconds; /* on 2 CPUs */
    enum use use;   /* what the rest of the CPUs' time goes to, at line 2 */
    int cores;      /* 2 unless it is given */
    double other_load;
};

/* Returns the name of the first cause, or "none". It requires that a cause is at line 2. */
static const char *first_cause(struct made_up program)
{
    double speedup = 1 / program.seconds, ns = program.seconds * 1e9;
    struct measured_case one = {
        1, 1e9, {1, 1, 1}, {.cpus = 1, .runs = 1, .wall_ns = 1e9, .ticks = 400}};
    struct measured_case two = {
        2, ns, {speedup, speedup, speedup}, {.cpus = 2, .runs = 1, .wall_ns = ns, .ticks = 400}};
    profile_site(&one.profile, (struct place){"a.c", 1})->ns[USE_WORK] = 1e9;
    struct site *work = one.profile.sites->pdata[0];
    profile_site(&two.profile, work->place)->ns[USE_WORK] = 1e9;
    profile_site(&two.profile, (struct place){work->place.file, 2})->ns[program.use] = 2 * ns - 1e9;
    const struct losses losses = losses_find(
        &(struct scaling){&one, &one, &two, program.cores ? program.cores : 2, program.other_load});
    if (losses.count) {
        assert_int_equal(losses.count, 1);
        assert_int_equal(losses.named->site->place.line, 2);
        assert_true(fabs(losses.named->share - (1 - speedup / 2)) < 1e-6);
    }
    profile_free(&one.profile);
    profile_free(&two.profile);
    return losses.count ? loss_names[losses.named->kind] : "none";
}

TEST(a_cause_is_what_has_grown_since_one_thread)
{
    assert_string_equal(first_cause((struct made_up){0.8, USE_SERIAL}), "serial");
    assert_string_equal(first_cause((struct made_up){0.8, USE_LOCK}), "lock");
    assert_string_equal(first_cause((struct made_up){1.5, USE_WORK}), "contention");
}

TEST(a_healthy_program_has_no_cause)
{
    assert_string_equal(first_cause((struct made_up){0.57, USE_SERIAL}), "none");
}

TEST(two_threads_on_one_core_are_not_blamed_for_sharing_it)
{
    assert_string_equal(first_cause((struct made_up){0.9, USE_WORK, .cores = 1}), "none");
}

TEST(a_loss_that_other_load_could_explain_gets_no_cause)
{
    assert_string_equal(first_cause((struct made_up){0.8, USE_IMBALANCE, .other_load = 0.5}),
                        "none");
    assert_string_equal(first_cause((struct made_up){0.8, USE_IMBALANCE, .other_load = 0.2}),
                        "imbalance");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(idle_cpus_belong_to_the_line_of_a_thread_that_works_alone),
        cmocka_unit_test(a_sleep_in_a_library_belongs_to_the_programs_call),
        cmocka_unit_test(the_cost_of_threads_belongs_to_the_line_that_makes_them),
        cmocka_unit_test(a_cause_is_what_has_grown_since_one_thread),
        cmocka_unit_test(a_healthy_program_has_no_cause),
        cmocka_unit_test(two_threads_on_one_core_are_not_blamed_for_sharing_it),
        cmocka_unit_test(a_loss_that_other_load_could_explain_gets_no_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
