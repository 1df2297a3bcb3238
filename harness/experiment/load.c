#include "harness/experiment/load.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/trial/cpu_time.h"
#include "strategies/affinity.h"
#include "strategies/quota.h"

static double others_cpu_seconds(void)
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

struct load load_read(void)
{
    return (struct load){.seconds = (double)now_ns() / 1e9,
                         .others_seconds = others_cpu_seconds(),
                         .throttled = quota_read("").throttled};
}

void load_add_since(struct load before, struct load *total)
{
    struct load now = load_read();
    total->seconds += now.seconds - before.seconds;
    total->others_seconds += now.others_seconds - before.others_seconds;
    total->throttled += now.throttled - before.throttled;
}
