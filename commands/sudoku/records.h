/* Keeps Ctrl-C from cutting a record short. A record is all that is printed for one grid.
 *
 * Standard output is written whenever its buffer fills, so between records_begin and records_flush
 * only part of a record may have gone out. During that time Ctrl-C waits for the flush. At any
 * other time it ends the process at once. So call records_flush before anything slow. */
#ifndef COMMANDS_SUDOKU_RECORDS_H
#define COMMANDS_SUDOKU_RECORDS_H

/* Installs the handler for SIGINT, unless that signal is being ignored. */
void records_catch_interrupts(void);

/* Marks the start of a record, or of several that are written together. */
void records_begin(void);

/* Flushes standard output, and then ends the process if Ctrl-C was pressed meanwhile. Call it only
 * between records. */
void records_flush(void);

#endif
