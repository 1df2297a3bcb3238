#ifndef HARNESS_COMMANDS_GEN_H
#define HARNESS_COMMANDS_GEN_H

/* ./gen. Returns the exit status. */
int gen_command(int argc, char **argv);

#endif
