/* Grades a submission: it builds each of its programs in three ways, and chooses among them. */
#include <sys/resource.h>

#include "grader/assess.h"
#include "grader/convention.h"
#include "grader/layout.h"
#include "support/pattern.h"

/* One program of a submission. */
struct candidate {
    struct grader *grader;
    struct build *build;
    struct submitted_file *source; /* the one with its main */
    struct source_change change;   /* its grid in the source, replaced, once that has been tried */
    int grid_line;
    char *argv[3]; /* the command of its latest build */
};

/* Builds a variant of the program, with or without the change. Returns false if that fails. */
static bool make_program(struct candidate *candidate, enum build_variant variant,
                         struct convention *convention, struct program *program)
{
    g_free(candidate->argv[0]);
    candidate->argv[0] =
        build_link(candidate->build, candidate->source, variant,
                   convention->in_source ? candidate->change : (struct source_change){0});
    *program = (struct program){.grader = candidate->grader,
                                .argv = candidate->argv,
                                .submission = &candidate->build->submission,
                                .variant = variant,
                                .convention = convention};
    return candidate->argv[0] != NULL;
}

/* Returns how many grids the program has in its source, and prepares the change for the first. */
static int find_grids_in_source(struct candidate *candidate)
{
    g_autoptr(GPtrArray) files = build_list_files(candidate->build, candidate->source);
    int count = 0;
    for (guint i = 0; i < files->len; i++) {
        const struct submitted_file *file = files->pdata[i];
        bool is_cpp = (file->kind < FILE_C ? candidate->source : file)->kind == FILE_CPP;
        count += replace_grid_in_source(file->text, is_cpp, &candidate->change.text,
                                        &candidate->grid_line);
        if (candidate->change.text && !candidate->change.file)
            candidate->change.file = file;
    }
    return count;
}

/* Builds a variant of the program, and looks for its convention. */
static int try_program(struct candidate *candidate, enum build_variant variant, bool in_source,
                       struct grading *grading, struct program *program)
{
    convention_free(&grading->convention);
    grading->convention = (struct convention){.in_source = in_source};
    bool built = make_program(candidate, variant, &grading->convention, program);
    program->ignores_faults = true;
    return built ? convention_find(program) : 0;
}

/* Puts the test grids in place of the one in a program's source, and returns to the usual
 * convention if that does not work. The note says what happened. */
static int try_grid_in_source(struct candidate *candidate, enum build_variant variant,
                              struct grading *grading, struct program *program)
{
    int grids = find_grids_in_source(candidate);
    /* The mark would otherwise hide a fault in how the program reads. */
    if (grids > 0 && grading->convention.reads_grid)
        grading->source_note =
            text_format("The grid in its source was not replaced, since it also reads one.");
    else if (grids > 1)
        grading->source_note =
            text_format("It has %d grids in its source, and none was replaced.", grids);
    else if (grids == 1 && !candidate->change.file)
        grading->source_note = text_format("The grid in its source could not be replaced.");
    if (grids != 1 || !candidate->change.file || grading->convention.reads_grid)
        return 0;
    int status = try_program(candidate, variant, true, grading, program);
    grading->source_note = text_format(
        grading->convention.found ? "Each grid was put in place of the one at %s:%d, in a copy."
                                  : "Replacing the grid at %s:%d did not make it tell grids apart.",
        candidate->change.file->name, candidate->grid_line);
    return status || grading->convention.found
               ? status
               : try_program(candidate, variant, false, grading, program);
}

/* Runs the cases on a variant of the program, if it can be built. */
static int grade_variant(struct candidate *candidate, enum build_variant variant,
                         struct grading *grading)
{
    struct program program;
    int status = try_program(candidate, variant, false, grading, &program);
    if (!status && candidate->argv[0] && !grading->convention.found)
        status = try_grid_in_source(candidate, variant, grading, &program);
    return status || !candidate->argv[0] ? status : grading_run(grading, &program);
}

static const char *sanitizer_name(enum build_variant variant)
{
    return variant == BUILD_RACES ? "ThreadSanitizer" : "AddressSanitizer";
}

/* Runs a case with a sanitizer, and returns whether to go on. A run that breaks down, where the
 * plain one did not, has ruled no fault out. A limit on address space would let every fault of the
 * class pass, and the user can remove it, so it prevents a mark. */
static bool run_sanitized(struct program *program, const struct grade_case *source,
                          enum delay delay, struct grading *grading, int *status)
{
    struct sanitizer_result *result =
        program->variant == BUILD_RACES ? &grading->races : &grading->memory;
    struct grade_case test = {.grid = source->grid, .delay = delay};
    if ((*status = run_case(program, &test)))
        return false;
    if (*test.answer.fault) {
        result->fault = g_strdup(test.answer.fault);
        return false;
    }
    bool started = program->grader->tracker.counters->loaded;
    bool broke_down = !started || (source->answer.result <= RESULT_UNCLEAR &&
                                   test.answer.result > MAX(source->answer.result, RESULT_INVALID));
    if (broke_down && !result->unjudged)
        result->unjudged =
            text_format("its build with %s %s", sanitizer_name(program->variant),
                        test.answer.limit ? phrase("went past %s", test.answer.limit).text
                        : started         ? "broke down"
                                          : "does not start here");
    struct rlimit space;
    if (result->unjudged && !grading->build_error && getrlimit(RLIMIT_AS, &space) == 0 &&
        space.rlim_cur != RLIM_INFINITY)
        grading->build_error =
            text_format("Sanitizers cannot start under a limit on address space. Grade it "
                        "without ulimit -v or prlimit --as; the sandbox limits memory itself.");
    return started && !(broke_down && had_to_be_stopped(&test.answer));
}

/* Runs a build with a sanitizer on the first grid of each kind, until it reports a fault.
 *
 * A race can hide behind a lock that happens to order two threads, so ThreadSanitizer gets each
 * grid with the threads started early and with them started late. It gets no value out of range,
 * since a write outside an array could look like a race. AddressSanitizer gets all of those, and a
 * wrong cell in each row, column and box, since the code that reports one may be at fault. */
static int look_for_faults(struct candidate *candidate, enum build_variant variant,
                           struct grading *grading)
{
    bool for_races = variant == BUILD_RACES;
    struct sanitizer_result *result = for_races ? &grading->races : &grading->memory;
    struct program program;
    if (for_races && grading->threads.openmp)
        result->unjudged = text_format("ThreadSanitizer does not see OpenMP's own locks");
    else if (!make_program(candidate, variant, &grading->convention, &program))
        result->unjudged = text_format("it cannot be built with %s here", sanitizer_name(variant));
    int status = 0, last_kind = -1;
    bool goes_on = !result->unjudged;
    for (int i = 0; i < grading->list.count && goes_on; i++) {
        const struct grade_case *test = &grading->list.cases[i];
        bool is_first = test->kind != KIND_REPEAT && (int)test->kind != last_kind;
        bool is_wanted = for_races
                             ? is_first && test->kind != KIND_RANGE
                             : is_first || test->kind == KIND_RANGE || test->kind == KIND_SINGLE;
        if (!is_wanted || had_to_be_stopped(&test->answer) ||
            (for_races && test->answer.result == RESULT_CRASH))
            continue;
        last_kind = (int)test->kind;
        goes_on = run_sanitized(&program, test, DELAY_CREATOR, grading, &status) &&
                  (!for_races || run_sanitized(&program, test, DELAY_UNTIL_JOIN, grading, &status));
    }
    return status;
}

/* What a stray write destroys depends on the compiler, and may be anything. AddressSanitizer leaves
 * unused room around each variable, so a program with a memory fault gets a second try in that
 * build: at the cases that it failed or, if it could not be marked, at everything. */
static int grade_despite_fault(struct candidate *candidate, struct grading *grading)
{
    if (!assess(grading).marked) {
        struct grading first = *grading;
        *grading = grading_new(first.request);
        grading->memory.fault = g_steal_pointer(&first.memory.fault);
        grading->was_retried = true;
        grading_free(&first);
        return grade_variant(candidate, BUILD_MEMORY, grading);
    }
    struct program program;
    make_program(candidate, BUILD_MEMORY, &grading->convention, &program);
    program.ignores_faults = true;
    /* A variable that is never set may make that build give one answer to every grid. So it must
     * first be right again on a valid grid, and on an invalid one. */
    int status = 0, lost_kind = -1, shown[2] = {0};
    for (int i = 0; i < grading->list.count && !status; i++) {
        struct grade_case again = grading->list.cases[i];
        if (case_passed(&again) && shown[expected_result(&again)]++ == 0 &&
            ((status = run_case(&program, &again)) || !case_passed(&again)))
            return status;
    }
    for (int i = 0; i < grading->list.count && !status; i++) {
        struct grade_case *test = &grading->list.cases[i], again = *test;
        if (case_passed(test) || (int)test->kind == lost_kind)
            continue;
        status = run_case(&program, &again);
        grading->was_retried |= case_passed(&again);
        if (case_passed(&again))
            *test = again;
        else
            lost_kind = (int)test->kind;
    }
    return status;
}

/* Grades the program whose main is in `source`, if it links. The sanitizers cannot lead it through
 * its code if it does not read its grid, or always hangs. */
static int grade_source(struct grader *grader, struct build *build, struct submitted_file *source,
                        struct grading *grading)
{
    struct candidate candidate = {
        .grader = grader, .build = build, .source = source, .argv = {NULL, (char[]){GRID_FILE}}};
    int status = grade_variant(&candidate, BUILD_PLAIN, grading);
    if (!status && !find_unread_case(grading) && grading->hangs < grading->list.count) {
        status = look_for_faults(&candidate, BUILD_MEMORY, grading);
        if (!status && grading->memory.fault)
            status = grade_despite_fault(&candidate, grading);
        status = status ? status : look_for_faults(&candidate, BUILD_RACES, grading);
    }
    g_free(candidate.argv[0]);
    g_free(candidate.change.text);
    return status;
}

/* Says why a submission has nothing to build, and how to grade it if it is in another language. */
static char *explain_no_program(const struct submission *submission)
{
    for (int i = 0; i < submission->count; i++) {
        const char *name = submission->files[i].name;
        if (matches("\\.(java|class|jar)$", name))
            return text_format("It is in Java, which --build does not take. Compile it with javac, "
                               "and run: sudoku grade -- java -cp FOLDER CLASS {}");
        if (g_str_has_suffix(name, ".py"))
            return text_format("It is in Python, which --build does not take. Run: sudoku grade "
                               "--allow FOLDER -- python3 FOLDER/%s {}",
                               strrchr(submission->files[i].path, '/') + 1);
    }
    return text_format("It has no C or C++ source file with a main function.");
}

/* Grades each program of a submission, and keeps the one of the highest rank in `chosen`. The
 * choice is an ambiguity if others of that rank get different marks, or if a program that could
 * well be the work handed in cannot be built. */
static int grade_programs(struct grader *grader, struct build *build, struct grading *chosen)
{
    const char *chosen_name = NULL, *rival_name = NULL, *broken_name = NULL;
    int status = 0, count = 0;
    for (int i = 0; i < build->submission.count && !status && !build->ambiguity; i++) {
        struct submitted_file *source = &build->submission.files[i];
        if (!source_defines(source, "main"))
            continue;
        count++;
        struct grading grading = grading_new(grader->request);
        status = source->symbols ? grade_source(grader, build, source, &grading) : 0;
        if (grading.list.count == 0) {
            if (matches("pthread_create|thrd_create|<thread>|pragma\\s+omp", source->text))
                broken_name = source->name;
        } else if (!chosen_name || rank_program(&grading) > rank_program(chosen)) {
            struct grading outranked = *chosen;
            *chosen = grading;
            grading = outranked;
            chosen_name = source->name;
            rival_name = NULL;
        } else if (rank_program(&grading) == rank_program(chosen) &&
                   !have_same_mark(&grading, chosen)) {
            rival_name = source->name;
        }
        grading_free(&grading);
    }
    if (rival_name && !build->ambiguity)
        build->ambiguity = text_format(
            "It holds %d programs, and %s and %s get different marks. Remove those that are not "
            "meant or, if they are by different students, name each as a submission.",
            count, chosen_name, rival_name);
    if (chosen_name && broken_name && !build->ambiguity)
        build->ambiguity = text_format("%s can be built, but the work handed in may be %s. %s",
                                       chosen_name, broken_name, build->error);
    if (count > 1 && chosen_name)
        chosen->build_note = text_format("Of its %d programs, this is %s.", count, chosen_name);
    return status;
}

int grade_submission(struct grader *grader, const char *path, struct grading *grading)
{
    *grading = grading_new(grader->request);
    char *folder;
    int status = grader_make_folder(grader, &folder);
    struct build build = {.sandbox = &grader->sandbox, .folder = folder};
    if (!status)
        status = submission_copy(&build.submission, path, folder, &grader->sandbox);
    if (!status && !build.submission.error) {
        build_compile(&build);
        status = grade_programs(grader, &build, grading);
    }
    if (build.ambiguity || grading->list.count == 0) {
        grading_free(grading);
        *grading = grading_new(grader->request);
        const char *reason = build.ambiguity ? build.ambiguity : build.error;
        reason = build.submission.error ? build.submission.error : reason;
        grading->build_error = reason ? g_strdup(reason) : explain_no_program(&build.submission);
    } else if (build.error) {
        text_add_item(&grading->build_note, " ", "Part of it was left out. %s", build.error);
    }
    grading->name = text_format("%s", path);
    grader_remove_folder(folder);
    submission_free(&build.submission);
    g_free(build.error);
    g_free(build.ambiguity);
    return status ? status : build.status;
}
