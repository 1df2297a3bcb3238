/* Words a study of whole programs, for people and as JSON. */
#ifndef COMMANDS_BENCH_PROGRAM_REPORT_H
#define COMMANDS_BENCH_PROGRAM_REPORT_H

#include "profiler/study.h"

/* Prints any difference in output, the times, and where each command's time goes. */
void study_print(FILE *out, const struct study *study);

/* Returns a new array with an object for each command, as `program --format=json` prints them. With
 * `for_report`, each also has the `answer`, `shares` and `timeline` that `bench plot` shows. */
json_t *study_json(const struct study *study, bool for_report);

#endif
