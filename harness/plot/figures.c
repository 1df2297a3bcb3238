#include "harness/plot/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/analyse/breakeven.h"
#include "harness/base/program.h"
#include "strategies/registry.h"

enum form {
    FORM_ROWS,    /* a row for each case, grouped by strategy */
    FORM_SOLVERS, /* a row for each case of seq, grouped by puzzle */
    FORM_OTHERS,  /* a row for each case that no other figure shows */
    FORM_CURVES,  /* a line for each strategy */
    FORM_SPREAD,  /* the same, over the quantiles of its runs */
};

static const struct figure {
    const char *name, *title;
    enum form form;
    const struct sweep *sweep;
    const char *caption;
    double level; /* mark where a curve rises above this */
} figures[] = {
    {"time", "Time to check one 9x9 grid with 3 invalid entries", FORM_ROWS, &default_sweep,
     "Each dot is a median, and its bar the 95% interval. The scale is logarithmic: each labelled "
     "step is ten times slower."},
    {"distribution", "Distribution of runs: one 9x9 grid with 3 invalid entries", FORM_SPREAD,
     &default_sweep,
     "Each line shows what share of runs took at most a given time. A steep line is a steady "
     "strategy; a long top is a tail of slow runs."},
    {"batch-speedup", "Speed-up against batch size, on valid 9x9 grids", FORM_CURVES, &batch_sweep,
     "Above the dashed line a strategy beats seq. A ring marks the batch from which it does.", 1},
    {"efficiency", "Parallel efficiency against grain, on one valid 9x9 grid", FORM_CURVES,
     &efficiency_sweep,
     "Efficiency is the speed-up for each CPU used. A ring marks the smallest grain that keeps "
     "half, which is Task Bench's METG.",
     0.5},
    {"throughput", "Throughput against batch size, on valid 9x9 grids", FORM_CURVES,
     &(const struct sweep){"invalid=0", AXIS_BATCH, 2, MEASURE_THROUGHPUT},
     "A line climbs while the fixed cost of a run is shared among more grids, and levels off where "
     "checking or memory is the limit."},
    {"threads", "Speed-up against threads: a batch of 65,536 grids", FORM_CURVES, &thread_sweep,
     "A strategy that scaled perfectly would be T times faster on T threads. What it lacks at one "
     "thread is its fixed cost."},
    {"size", "Time to check one grid, against its size", FORM_CURVES,
     &(const struct sweep){"", AXIS_SIZE},
     "The work grows with the square of the size, and the threads of spec and unit only in step "
     "with it. Where a line falls below that of seq, threads pay."},
    {"empty", "Time to run 27 tasks that do nothing", FORM_ROWS,
     &(const struct sweep){"workload=empty", AXIS_COUNT},
     "With no work to do, what is left is the price of the strategy itself."},
    {"cold", "Hot and cold: one valid grid, back to back or after an idle gap", FORM_ROWS,
     &gap_sweep,
     "After a gap, sleeping workers must be woken and caches refilled. A pool that stays fast has "
     "spent the gap spinning."},
    {"pinning", "The effect of pinning: one 9x9 grid with 3 invalid entries", FORM_ROWS,
     &(const struct sweep){"", AXIS_PIN},
     "Compare the rows of one colour. Spread and compact differ only where CPUs share cores or "
     "caches unevenly; with none, the scheduler decides."},
    {"cancellation", "What cancellation saves: 3 invalid entries, 20 us of work a region",
     FORM_ROWS, &(const struct sweep){"grain=20000", AXIS_CANCEL},
     "With all, the first finding ends the run, and the rest of the work is saved. With boxes, "
     "every region is still checked, so it saves nothing."},
    {"repair", "Time to repair a 9x9 grid, against its invalid entries", FORM_CURVES,
     &(const struct sweep){"workload=repair", AXIS_INVALID, 1},
     "The plan is the same for all and made on one thread, so the gaps between lines are the cost "
     "of threading two checks and the moves."},
    {"solvers", "Time to solve a puzzle on one thread, by size and level", FORM_SOLVERS,
     &(const struct sweep){"workload=solve size=* difficulty=*", AXIS_SOLVER},
     "Compare the rows of one group. Guesses show whether a solver is quick by searching less, or "
     "by cheaper steps."},
    {"search-threads", "Speed-up against threads: one brute-force search of a hard 9x9 puzzle",
     FORM_CURVES,
     &(const struct sweep){"workload=solve solver=brute difficulty=hard", AXIS_THREADS, 1,
                           MEASURE_SPEEDUP},
     "The first solution ends a search, so a speed-up here is partly luck in who gets which "
     "subtree. The guesses in the table tell luck from parallelism."},
    {"puzzles-threads", "Speed-up against threads: 128 hard 9x9 puzzles, by propagation",
     FORM_CURVES,
     &(const struct sweep){"workload=solve solver=propagate difficulty=hard batch=128",
                           AXIS_THREADS, 1, MEASURE_SPEEDUP},
     "Whole puzzles are shared out, so the total work is the same on any number of threads."},
    {"others", "Other cases that were measured", FORM_OTHERS, NULL,
     "These are your own cases that fit no figure above. The table has them all."},
};

enum { FIGURE_COUNT = sizeof figures / sizeof *figures, MOST_ROWS = 60, QUANTILES = 200 };

static bool shows(const struct figure *figure, const struct bench_case *asked)
{
    if (figure->form != FORM_OTHERS)
        return sweep_includes(figure->sweep, asked) &&
               (figure->form != FORM_SOLVERS || strcmp(asked->strategy, "seq") == 0);
    for (const struct figure *other = figures; other < figure; other++)
        if (shows(other, asked))
            return false;
    return true;
}

/* The name of the group that a case's row belongs to, and of the row. The caller frees both. */
static void name_row(const struct figure *figure, const struct bench_case *asked, char **group,
                     char **row)
{
    enum axis along = figure->form == FORM_OTHERS ? AXIS_COUNT : figure->sweep->along;
    if (figure->form == FORM_OTHERS) {
        *group = case_title(asked);
        *row = case_label(asked);
    } else if (along == AXIS_COUNT) {
        *group = must_format("%s", "");
        *row = case_label(asked);
    } else {
        int value = asked->axis[along], size = asked->axis[AXIS_SIZE];
        *group = figure->form == FORM_SOLVERS
                     ? must_format("%dx%d %s", size, size,
                                   axis_phrase(AXIS_DIFFICULTY, asked->axis[AXIS_DIFFICULTY]).text)
                     : must_format("%s", asked->strategy);
        *row = along != AXIS_GAP ? must_format("%s", axis_phrase(along, value).text)
               : value           ? must_format("after %s", duration_phrase(value * 1e3).text)
                                 : must_format("hot");
    }
}

struct row {
    const struct record *record;
    char *group, *name;
};

static void put_row(struct gnuplot_input *input, const struct figure *figure, const struct row *row,
                    const struct row *first, int number, double place)
{
    const struct summary *summary = &row->record->summary;
    struct estimate time = summary->median;
    bool timed = record_has_time(row->record);
    struct phrase note =
        timed ? duration_phrase(time.value) : phrase("%s", case_status_names[row->record->status]);
    if (timed && isfinite(summary->guesses))
        note = phrase("%s, %.0f guess%s", note.text, summary->guesses,
                      summary->guesses == 1 ? "" : "es");
    else if (timed && figure->form == FORM_ROWS && *row->group && row != first &&
             record_has_time(first->record))
        note = phrase("%s (%sx)", note.text,
                      number_phrase(time.value / first->record->summary.median.value).text);
    gnuplot_text(input, phrase("group[%d]", number).text, row == first ? row->group : "");
    gnuplot_text(input, phrase("name[%d]", number).text, row->name);
    gnuplot_text(input, phrase("note[%d]", number).text, note.text);
    fprintf(input->out,
            "place[%d] = %g; colour[%d] = %u; value[%d] = %g; low[%d] = %g; high[%d] = %g\n",
            number, place, number, strategy_colour(row->record->asked.strategy), number,
            timed ? time.value : 0, number,
            !timed               ? 0
            : isfinite(time.low) ? time.low
                                 : time.value,
            number,
            !timed                ? 0
            : isfinite(time.high) ? time.high
                                  : time.value);
}

static bool put_rows(struct gnuplot_input *input, const struct figure *figure,
                     const struct results *catalogue)
{
    struct row rows[MOST_ROWS];
    int count = 0, timed = 0;
    for (int i = 0; i < catalogue->count && count < MOST_ROWS; i++) {
        struct row row = {&catalogue->records[i]};
        if (!shows(figure, &row.record->asked))
            continue;
        name_row(figure, &row.record->asked, &row.group, &row.name);
        int place = count; /* after the last of its group */
        while (place > 0 && strcmp(rows[place - 1].group, row.group) != 0)
            place--;
        place = place ? place : count;
        memmove(rows + place + 1, rows + place, (size_t)(count++ - place) * sizeof *rows);
        rows[place] = row;
        timed += record_has_time(row.record);
    }
    bool groups_above = figure->form == FORM_OTHERS; /* their names are too long for the margin */
    fprintf(input->out, "rows = %d; groups_above = %d\n", count, groups_above);
    static const char *const arrays[] = {"group",  "name",  "note", "place",
                                         "colour", "value", "low",  "high"};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        fprintf(input->out, "array %s[rows]\n", arrays[i]);
    bool compares = !figure->sweep || figure->sweep->along == AXIS_COUNT;
    const struct row *first = rows;
    double place = groups_above;
    for (int i = 0; i < count; i++) {
        if (strcmp(rows[i].group, first->group) != 0) {
            first = &rows[i];
            place += 0.5 + groups_above;
        }
        compares |= &rows[i] != first;
        put_row(input, figure, &rows[i], first, i + 1, ++place);
    }
    for (int i = 0; i < count; i++) {
        free(rows[i].group);
        free(rows[i].name);
    }
    return timed && compares;
}

static void put_point(FILE *out, double x, struct estimate y)
{
    fprintf(out, "%g %g %g %g\n", x, y.value, isfinite(y.low) && y.low > 0 ? y.low : y.value,
            isfinite(y.high) ? y.high : y.value);
}

static bool put_quantiles(FILE *out, const struct figure *figure, const struct results *catalogue,
                          const char *strategy)
{
    size_t count = 0;
    for (int i = 0; i < catalogue->count && !count; i++) {
        const struct record *record = &catalogue->records[i];
        if (strcmp(record->asked.strategy, strategy) != 0 || !shows(figure, &record->asked))
            continue;
        double *times = must_alloc(record->sample_count, sizeof *times);
        for (size_t run = 0; run < record->sample_count; run++)
            if (record->samples[run].wall_ns > 0)
                times[count++] = record->samples[run].wall_ns;
        stats_sort(times, count);
        for (int step = 0; count && step <= QUANTILES; step++)
            put_point(out, stats_quantile(times, count, (double)step / QUANTILES),
                      (struct estimate){100.0 * step / QUANTILES, NAN, NAN});
        free(times);
    }
    return count > 0;
}

static void put_axes(struct gnuplot_input *input, const struct figure *figure)
{
    static const char *const x_labels[AXIS_COUNT] = {
        [AXIS_SIZE] = "grid size N (cells a side)",
        [AXIS_INVALID] = "invalid entries (cells)",
        [AXIS_BATCH] = "batch (grids a run)",
        [AXIS_THREADS] = "threads",
        [AXIS_GRAIN] = "grain (time added to each of 27 regions)"};
    static const char *const y_labels[] = {"median time of a run", "speed-up (times seq)",
                                           "efficiency (speed-up for each CPU)", "grids a second"};
    static const char *const y_scales[] = {"time", "log", "linear", "count"};
    enum axis along = figure->sweep->along;
    bool spread = figure->form == FORM_SPREAD;
    gnuplot_text(input, "x_label", spread ? "time of a run" : x_labels[along]);
    gnuplot_text(input, "y_label",
                 spread ? "runs at least this fast (%)" : y_labels[figure->sweep->measure]);
    gnuplot_text(input, "x_scale",
                 spread || along == AXIS_GRAIN ? "time"
                 : along == AXIS_BATCH         ? "count"
                                               : "given");
    gnuplot_text(input, "y_scale",
                 spread || along == AXIS_THREADS ? "linear" : y_scales[figure->sweep->measure]);
    fprintf(input->out, "points = %d; level = %g\n", !spread,
            along == AXIS_THREADS ? 1 : figure->level);
}

static bool put_curves(struct gnuplot_input *input, const struct figure *figure,
                       const struct results *catalogue)
{
    const char *names[MOST_STRATEGIES];
    int strategies = list_strategies(catalogue, names), drawn = 0;
    double crossing[MOST_STRATEGIES] = {0};
    fputs("$curves << END\n", input->out);
    for (int i = 0; i < strategies; i++) {
        if (figure->form == FORM_SPREAD) {
            if (!put_quantiles(input->out, figure, catalogue, names[i]))
                continue;
        } else {
            struct curve curve = curve_of(catalogue, figure->sweep, names[i]);
            if (curve.count < 2 || (figure->level > 0 && strcmp(names[i], "seq") == 0))
                continue;
            for (int point = 0; point < curve.count; point++)
                put_point(input->out, curve.points[point].x, curve.points[point].y);
            struct estimate at = curve_crossing(&curve, figure->level);
            crossing[drawn] = figure->level > 0 && isfinite(at.value) ? at.value : 0;
        }
        fputs("\n\n", input->out);
        names[drawn++] = names[i];
    }
    fprintf(input->out, "END\ncurves = %d\n", drawn);
    fputs("array name[curves]\narray colour[curves]\narray shape[curves]\narray crossing[curves]\n",
          input->out);
    for (int i = 0; i < drawn; i++) {
        gnuplot_text(input, phrase("name[%d]", i + 1).text, names[i]);
        fprintf(input->out, "colour[%d] = %u; shape[%d] = %d; crossing[%d] = %g\n", i + 1,
                strategy_colour(names[i]), i + 1, strategy_rank(names[i]), i + 1, crossing[i]);
    }
    put_axes(input, figure);
    return drawn > 0;
}

void figures_draw(struct plotter *plotter, const struct results *catalogue)
{
    for (const struct figure *figure = figures; figure < figures + FIGURE_COUNT; figure++) {
        struct gnuplot_input input;
        gnuplot_begin(&input, figure->title);
        bool curves = figure->form >= FORM_CURVES;
        bool has_data = (curves ? put_curves : put_rows)(&input, figure, catalogue);
        gnuplot_draw(&input, plotter, figure->name,
                     !has_data ? NULL
                     : curves  ? "curves.gp"
                               : "rows.gp",
                     figure->caption);
    }
}
