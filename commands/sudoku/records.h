/* Keeps the records on standard output whole. The stream writes whenever its buffer fills, so part
 * of a record may be out at any time between records_begin and records_flush. Ctrl-C then waits for
 * the flush; at any other time it ends the process at once. So flush before anything slow. */
#ifndef COMMANDS_SUDOKU_RECORDS_H
#define COMMANDS_SUDOKU_RECORDS_H

/* Takes over SIGINT, unless it is ignored. */
void records_catch_interrupts(void);

/* Call it before writing each record, or each run of them. */
void records_begin(void);

/* Call it only between records. */
void records_flush(void);

#endif
