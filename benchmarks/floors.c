#include "benchmarks/floors.h"

#include "harness/results/results.h"
#include "support/clock.h"
#include "support/program.h"

enum { ROUNDS = 201 };

static double median_of(double *values)
{
    return stats_median(values, ROUNDS, USUAL_CONFIDENCE).value;
}

void add_comparison(struct table *table, const char *name, void (*harness)(void *),
                    void (*floor)(void *), void *context, int runs)
{
    double times[2][ROUNDS], ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < 2; turn++) {
            int side = (round + turn) % 2;
            int64_t start = now_ns();
            (side ? floor : harness)(context);
            times[side][round] = (double)(now_ns() - start) / runs;
        }
        ratios[round] = times[0][round] / times[1][round];
    }
    table_row(table, (const char *const[]){name, duration_phrase(median_of(times[0])).text,
                                           duration_phrase(median_of(times[1])).text,
                                           phrase("%.3f", median_of(ratios)).text});
}

int main(int argc, char **argv)
{
    static const char *const headers[] = {"what", ">harness", ">floor", ">ratio", NULL};
    if (argc != 2)
        return fail(EXIT_USAGE, "usage: floors LOOP.so");
    struct table table = {.headers = headers};
    add_check_floors(&table);
    add_tally_floors(&table);
    add_loop_floor(&table, argv[1]);
    table_print(stdout, &table, TABLE_TEXT);
    return program_end(EXIT_GOOD);
}
