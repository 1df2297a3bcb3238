#ifndef WORKLOADS_SUDOKU_CADICAL_GUARD_H
#define WORKLOADS_SUDOKU_CADICAL_GUARD_H

/* CaDiCaL aborts when memory runs out, since its C interface lets no exception be caught. For the
 * rest of the program, this makes an abort a message and EXIT_UNFINISHED. */
void guard_cadical(void);

#endif
