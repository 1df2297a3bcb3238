#include "harness/measure/warnings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/measure/usage.h"
#include "harness/results/context.h"
#include "strategies/affinity.h"

static const double BUSY_SHARE = 0.2;    /* of one CPU */
static const double TICK_SLACK = 0.03;   /* seconds that /proc/stat may be off by, for each CPU */
static const double SCATTERED_RATIO = 2; /* between the ends of an interval */

double others_cpu_seconds(void)
{
    enum { IDLE = 3, IO_WAIT = 4, STOLEN = 7 };
    FILE *stat = fopen("/proc/stat", "re");
    if (!stat)
        return 0;
    double ticks = 0;
    for (char line[512], *rest; fgets(line, sizeof line, stat) && strncmp(line, "cpu", 3) == 0;) {
        if (!isdigit((unsigned char)line[3]) ||
            !affinity_has(affinity_allowed(), (int)strtol(line + 3, &rest, 10)))
            continue;
        for (int field = 0; field <= STOLEN; field++) {
            double value = strtod(rest, &rest);
            ticks += field == IDLE || field == IO_WAIT ? 0 : value;
        }
    }
    fclose(stat);
    return ticks / (double)sysconf(_SC_CLK_TCK) -
           (double)meter_read(&(struct meter){0}).cpu_ns / 1e9;
}

static void warn_of_machine(json_t *list, const struct experiment *experiment)
{
    const json_t *context = experiment->results.context;
    if (experiment->others_seconds >
        BUSY_SHARE * experiment->seconds + TICK_SLACK * context_cpus(context))
        json_array_append_new(
            list,
            json_sprintf("The machine was busy: other load took %.0f%% of a CPU. Stop it, and "
                         "measure again.",
                         100 * experiment->others_seconds / experiment->seconds));
    if (json_is_true(json_object_get(context, "cpu_scaling_enabled")))
        json_array_append_new(
            list, json_sprintf("The governor `%s` changes the clock speed under load. For steadier "
                               "times, run `sudo cpupower frequency-set -g performance`.",
                               context_text(context, "governor")));
    if (strcmp(context_text(context, "library_build_type"), "release") != 0)
        json_array_append_new(list, json_string("This build is unoptimised or has a sanitizer, so "
                                                "its times mislead. Rebuild with plain `make`."));
}

json_t *warnings_find(const struct experiment *experiment)
{
    const struct results *results = &experiment->results;
    int cpus = context_cpus(results->context), crowded = 0, unpinned = 0, few = 0, scattered = 0;
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        crowded += each->workers > cpus;
        unpinned += each->unpinned;
        few += record_has_time(each) && each->trial_count < FEWEST_TRIALS;
        scattered += each->summary.median.high > SCATTERED_RATIO * each->summary.median.low;
    }
    json_t *list = json_array();
    warn_of_machine(list, experiment);
    if (crowded)
        json_array_append_new(
            list, json_sprintf("In %d case%s, more threads than the %d CPU%s had to take turns. "
                               "For spec and unit that is by design; for others, lower --threads.",
                               crowded, plural(crowded), cpus, plural(cpus)));
    if (unpinned)
        json_array_append_new(
            list, json_sprintf("Pinning did not take in %d case%s, which ran unpinned. Unset "
                               "HWLOC_SYNTHETIC and HWLOC_XMLFILE, allow sched_setaffinity, or use "
                               "--pin=none.",
                               unpinned, plural(unpinned)));
    if (few)
        json_array_append_new(
            list, json_sprintf("%d case%s had too few trials for an interval or a verdict. Raise "
                               "--trials and --n to %d or more.",
                               few, plural(few), FEWEST_TRIALS));
    if (scattered)
        json_array_append_new(
            list, json_sprintf("The trials of %d case%s are scattered over more than a factor of "
                               "%.0f. Raise --trials or --n, or quieten the machine.",
                               scattered, plural(scattered), SCATTERED_RATIO));
    return list;
}
