/* Declares the axes that every workload has, and words the values of any axis. */
#include "harness/results/axis.h"

#include "harness/workload.h"

const struct axis threads_axis = {
    .id = AXIS_THREADS,
    .option = "threads",
    .column = "threads",
    .value = "T",
    .help = "number of workers, where a strategy lets you choose (default: all CPUs)",
    .in_short_help = true,
    .least = 1,
    .most = MAX_THREADS,
    .label = "threads",
    .of_workers = true,
};

const struct axis pin_axis = {
    .id = AXIS_PIN,
    .option = "pin",
    .column = "pin",
    .help = "where workers run (default spread)",
    .choices = pin_policy_names,
    .fallback = PIN_SPREAD,
    .of_workers = true,
};

static int default_schedule(const struct bench_case *asked)
{
    return asked->workload->uneven ? SCHEDULE_DYNAMIC : SCHEDULE_STATIC;
}

const struct axis schedule_axis = {
    .id = AXIS_SCHEDULE,
    .option = "schedule",
    .column = "schedule",
    .help = "how work is shared out (default static; dynamic for searches)",
    .choices = (const char *const[]){[SCHEDULE_STATIC] = "static",
                                     [SCHEDULE_DYNAMIC] = "dynamic",
                                     [SCHEDULE_GUIDED] = "guided",
                                     NULL},
    .fallback_of = default_schedule,
    .of_workers = true,
};

const struct axis chunk_axis = {
    .id = AXIS_CHUNK,
    .option = "chunk",
    .column = "chunk",
    .value = "N",
    .help = "items that a worker takes at a time (default 0: the strategy chooses)",
    .most = 2000000000,
    .label = "items that a worker takes at a time",
    .of_workers = true,
    .omit_default_from_name = true,
};

const struct axis wait_axis = {
    .id = AXIS_WAIT,
    .option = "wait",
    .column = "wait",
    .help = "how the idle workers of a pool wait (default auto)",
    .choices =
        (const char *const[]){
            [WAIT_AUTO] = "auto", [WAIT_SPIN] = "spin", [WAIT_SLEEP] = "sleep", NULL},
    .fallback = WAIT_AUTO,
    .of_workers = true,
};

static struct phrase word_gap(int us)
{
    if (us == 0)
        return phrase("back to back");
    return us < 1000 ? phrase("after %d us idle", us) : phrase("after %.10g ms idle", us / 1e3);
}

const struct axis gap_axis = {
    .id = AXIS_GAP,
    .option = "gap",
    .column = "gap_us",
    .value = "US",
    .help = "microseconds to stay idle before each run, untimed (default 0)",
    .in_short_help = true,
    .most = 60000000,
    .unit_ns = 1000,
    .label = "idle time before each run",
    .word = word_gap,
};

static struct phrase word_busy(int count)
{
    return phrase("beside %d busy process%s", count, count == 1 ? "" : "es");
}

const struct axis busy_axis = {
    .id = AXIS_BUSY,
    .option = "busy",
    .column = "busy",
    .value = "K",
    .help = "number of other processes that compete for the CPUs (default 0)",
    .in_short_help = true,
    .most = MOST_BUSY,
    .label = "busy processes beside it",
    .omit_default_from_name = true,
    .word = word_busy,
};

const struct axis *const common_axes[] = {
    &threads_axis, &pin_axis, &schedule_axis, &wait_axis, &gap_axis, &busy_axis, NULL};

struct phrase axis_text(const struct axis *axis, int value)
{
    return axis->choices ? phrase("%s", axis->choices[value]) : phrase("%d", value);
}

struct phrase axis_phrase(const struct axis *axis, int value)
{
    if (axis->word)
        return axis->word(value);
    if (axis->unit_ns > 0)
        return phrase("%s %s", axis->option, duration_phrase(value * axis->unit_ns).text);
    return phrase("%s=%s", axis->option, axis_text(axis, value).text);
}
