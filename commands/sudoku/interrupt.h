/* Keeps Ctrl-C from cutting short what is printed for a grid.
 *
 * Standard output is written whenever its buffer fills, so between output_begin and output_flush
 * only part of a grid's output may have gone out. During that time Ctrl-C waits for the flush. At
 * any other time it ends the process at once. So call output_flush before anything slow. */
#ifndef COMMANDS_SUDOKU_INTERRUPT_H
#define COMMANDS_SUDOKU_INTERRUPT_H

/* Installs the handler for SIGINT, unless that signal is being ignored. */
void interrupt_catch(void);

/* Marks the start of the output for one grid, or for several that are written together. */
void output_begin(void);

/* Flushes standard output, and then ends the process if Ctrl-C was pressed meanwhile. Call it only
 * when the output for a grid is complete. */
void output_flush(void);

#endif
