#include "grader/convention.h"

#include "grader/layout.h"

/* The search ends after this many time-outs, since each takes seconds. */
enum { MAX_TIMEOUTS = 3, MAX_SAMPLES = 4 };

/* In this table and the next, `words` complete the sentence "It was given ...". */
static const struct separators {
    const char *between_cells, *between_rows, *words;
} SEPARATORS[] = {
    [LAYOUT_GRID] = {" ", "\n"},
    [LAYOUT_LINE] = {"", "", "one line of digits"},
    [LAYOUT_CSV] = {",", "\n", "commas between the numbers"},
    [LAYOUT_TSV] = {"\t", "\n", "tabs between the numbers"},
    {"", "\n", "rows of digits without spaces"},
    {",", ",", "one line with commas"},
    {"\n", "\n", "each number on a line of its own"},
};

/* What may come before the grid: in its file too, or only on standard input. A count is tried
 * before a size, since a program may take a 9 for nine grids, and still answer. */
static const struct opening {
    const char *in_file, *typed, *words;
    bool no_argument;
} OPENINGS[] = {
    {.in_file = "", .typed = ""},
    {.in_file = "", .typed = "", .no_argument = true, .words = "no argument"},
    {.in_file = "", .typed = "1\n", .words = "a 1 typed first, for a menu, a count or the size"},
    {.in_file = "1\n", .typed = "", .words = "the count of grids first"},
    {.in_file = "9\n", .typed = "", .words = "the size first"},
    {.in_file = "9 9\n", .typed = "", .words = "the height and the width first"},
    {.in_file = "", .typed = GRID_FILE "\n", .words = "the name of the grid's file typed first"},
    {.in_file = "", .typed = "1\n" GRID_FILE "\n", .words = "a 1 and a file name typed first"},
};

struct search {
    struct program *program;
    struct case_list trials;
    int status, timeouts;
    /* What the runs so far have shown. */
    bool reads_input;
    char missing_file[MISSING_FILE_BYTES]; /* the last that it looked for */
};

static bool has_ended(const struct search *search)
{
    return search->status || search->timeouts >= MAX_TIMEOUTS || search->program->convention->found;
}

/* Keeps in `lines` those that are in `seen`, or those that are not. */
static void keep_lines(GPtrArray *lines, char **seen, bool if_seen)
{
    for (guint i = lines->len; i-- > 0;)
        if (g_strv_contains((const char **)seen, lines->pdata[i]) != if_seen)
            g_ptr_array_remove_index(lines, i);
}

/* Takes as a program's fixed answers the lines that it has printed for every trial grid of one
 * verdict, and for none of the other. Returns whether there are any for both verdicts. */
static bool learn_answers(struct answer_rules *rules, const struct case_list *trials,
                          const GPtrArray *outputs)
{
    for (enum validator_result verdict = RESULT_VALID; verdict <= RESULT_INVALID; verdict++) {
        g_clear_pointer(&rules->fixed[verdict], g_ptr_array_unref);
        GPtrArray *lines = rules->fixed[verdict] = g_ptr_array_new_with_free_func(g_free);
        /* The first trial grid is valid, and the second invalid. */
        for (char **line = outputs->pdata[verdict]; *line; line++)
            g_ptr_array_add(lines, g_strdup(*line));
        for (guint i = 0; i < outputs->len; i++)
            keep_lines(lines, outputs->pdata[i], expected_result(&trials->cases[i]) == verdict);
    }
    /* A program that calls valid grids invalid in English is wrong, and has no words of its own. */
    for (guint i = 0; i < rules->fixed[RESULT_VALID]->len; i++)
        if (read_verdict(rules->fixed[RESULT_VALID]->pdata[i]).result == RESULT_INVALID)
            return false;
    return rules->fixed[RESULT_VALID]->len > 0 && rules->fixed[RESULT_INVALID]->len > 0;
}

/* Returns whether a program that has read all of a grid must have meant to. One that waits for
 * Enter reads a grid of one line, and a missing file that gets the grid may be one of settings. */
static bool is_deliberate(const struct program *program)
{
    const struct convention *convention = program->convention;
    return program->grader->open_events >= 0 && !*convention->supplied &&
           strchr(convention->layout, '\n') != strrchr(convention->layout, '\n');
}

/* Runs the trial grids under the program's present convention, until it is clear that it fails. */
static void run_trials(struct search *search)
{
    struct program *program = search->program;
    struct answer_rules rules = program->convention->rules;
    const struct grade_case *trials = search->trials.cases;
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    bool understood = true, learnt = !rules.by_status && !rules.says_valid && !rules.says_invalid;
    /* The last grid has one wrong cell, which a faulty program may miss. It only serves to tell a
     * fixed answer from a line that is printed for each row. */
    for (int i = 0; i < search->trials.count - understood && (understood || learnt); i++) {
        struct grade_case *test = &search->trials.cases[i];
        search->status = run_case(program, test);
        const char *missing_file = program->grader->tracker.counters->missing_file;
        if (*missing_file && !*program->convention->supplied)
            memcpy(search->missing_file, missing_file, MISSING_FILE_BYTES - 1);
        search->reads_input |= test->grid_use != GRID_NOT_READ;
        program->convention->reads_grid |= test->grid_use == GRID_READ && is_deliberate(program);
        search->timeouts += test->answer.result == RESULT_TIMEOUT || test->answer.too_long;
        bool exited = !search->status && test->answer.end == CHILD_EXITED &&
                      test->answer.result <= RESULT_UNCLEAR;
        understood &= exited && case_passed(test);
        g_ptr_array_add(outputs,
                        answer_lines(exited ? program->grader->sandbox.output.text->str : ""));
        /* One that says the same English verdict for two grids has not told them apart. */
        bool repeats = i == 1 && test->answer.result != RESULT_UNCLEAR &&
                       strcmp(test->answer.lines[0], trials[0].answer.lines[0]) == 0;
        learnt &= exited && !repeats && (i == 0 || learn_answers(&rules, &search->trials, outputs));
    }
    program->convention->found = understood || learnt;
    if (learnt && !understood)
        program->convention->rules = rules;
    for (int verdict = 0; verdict < 2 && (understood || !learnt); verdict++)
        g_clear_pointer(&rules.fixed[verdict], g_ptr_array_unref);
}

/* Tries one way of writing the grid. A file that the program looks for stays missing if the program
 * works without it, and the files that it writes are read only if its output is not enough. */
static void try_input(struct search *search, const struct opening *opening, const char *layout)
{
    struct convention *convention = search->program->convention;
    g_free(convention->layout);
    convention->layout = g_strconcat(opening->in_file, layout, NULL);
    convention->typed = opening->typed;
    convention->no_argument = opening->no_argument;
    const char *supplies[] = {"", search->missing_file, SUPPLY_ANY_FILE};
    for (size_t i = 0; i < G_N_ELEMENTS(supplies) && !has_ended(search); i++) {
        if (i > 0 &&
            (!*search->missing_file || !search->program->submission || convention->in_source))
            return;
        g_strlcpy(convention->supplied, supplies[i], MISSING_FILE_BYTES);
        convention->reads_files = false;
        run_trials(search);
        if (!has_ended(search) && *search->program->written_files) {
            convention->reads_files = true;
            run_trials(search);
        }
    }
}

/* Lists the layouts to try, and the words for each. A layout that the user has named is the only
 * one, and a program that has its grid put in its source needs no other. */
static void list_layouts(const struct program *program, GPtrArray *layouts, GPtrArray *words)
{
    const struct grade_request *request = program->grader->request;
    bool is_fixed = request->layout_given || program->convention->in_source;
    for (size_t i = 0; i < (is_fixed ? 1 : G_N_ELEMENTS(SEPARATORS)); i++) {
        const struct separators *each = &SEPARATORS[is_fixed ? request->layout : i];
        g_ptr_array_add(layouts, layout_of_separators(each->between_cells, each->between_rows));
        g_ptr_array_add(words, is_fixed ? NULL : g_strdup(each->words));
    }
    int files = program->submission && !is_fixed ? program->submission->count : 0;
    for (int i = 0; i < files && layouts->len < G_N_ELEMENTS(SEPARATORS) + MAX_SAMPLES; i++) {
        const struct submitted_file *file = &program->submission->files[i];
        g_autofree char *layout = layout_of_sample(file);
        if (layout && !g_ptr_array_find_with_equal_func(layouts, layout, g_str_equal, NULL)) {
            g_ptr_array_add(layouts, g_steal_pointer(&layout));
            g_ptr_array_add(words, text_format("the layout of %s", file->name));
        }
    }
}

/* Words the convention that was found, as far as it differs from the usual one. */
static void describe(const struct search *search, const char *opening, const char *layout)
{
    struct convention *convention = search->program->convention;
    g_autofree char *given = NULL;
    if (*convention->supplied)
        text_add(&given, "the grid as \"%s\"%s", search->missing_file,
                 strcmp(convention->supplied, SUPPLY_ANY_FILE) ? ""
                                                               : " and as each other missing file");
    if (opening)
        text_add_item(&given, ", and ", "%s", opening);
    if (layout)
        text_add_item(&given, ", and ", "%s", layout);
    if (given)
        text_add(&convention->note, "It was given %s.", given);
    if (convention->reads_files)
        text_add_item(&convention->note, " ", "The verdict was read from %s.",
                      search->program->written_files);
    GPtrArray *const *fixed = convention->rules.fixed;
    if (fixed[RESULT_VALID])
        text_add_item(&convention->note, " ",
                      "\"%.80s\" was taken for valid, and \"%.80s\" for invalid.",
                      (char *)fixed[RESULT_VALID]->pdata[fixed[RESULT_VALID]->len - 1],
                      (char *)fixed[RESULT_INVALID]->pdata[fixed[RESULT_INVALID]->len - 1]);
}

int convention_find(struct program *program)
{
    const struct grade_request *request = program->grader->request;
    struct convention *convention = program->convention;
    convention->rules = request->rules;
    struct search search = {.program = program};
    cases_add_trials(&search.trials, request->seed);
    g_autoptr(GPtrArray) layouts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    list_layouts(program, layouts, words);
    size_t openings = request->layout_given ? 1 : G_N_ELEMENTS(OPENINGS);
    for (const struct opening *opening = OPENINGS; opening < OPENINGS + openings; opening++) {
        for (guint i = 0; i < layouts->len && !has_ended(&search); i++) {
            /* What is written makes no difference to a program that has read none of it. */
            bool is_same_input = i == 0 && !*opening->in_file && !*opening->typed;
            if ((opening->no_argument && !program->submission) ||
                !(is_same_input || search.reads_input))
                break;
            try_input(&search, opening, layouts->pdata[i]);
            if (convention->found)
                describe(&search, opening->words, words->pdata[i]);
        }
    }
    if (!convention->found) {
        g_free(convention->layout);
        *convention = (struct convention){.reads_grid = convention->reads_grid,
                                          .layout = g_strdup(layouts->pdata[0]),
                                          .typed = "",
                                          .rules = request->rules};
        g_strlcpy(convention->supplied, program->submission ? SUPPLY_ANY_FILE : "",
                  MISSING_FILE_BYTES);
    }
    cases_drop(&search.trials, 0);
    return search.status;
}

void convention_free(struct convention *convention)
{
    g_free(convention->layout);
    g_free(convention->note);
    for (int verdict = 0; verdict < 2; verdict++)
        g_clear_pointer(&convention->rules.fixed[verdict], g_ptr_array_unref);
}
