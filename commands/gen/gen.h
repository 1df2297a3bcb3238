#ifndef COMMANDS_GEN_GEN_H
#define COMMANDS_GEN_GEN_H

/* ./gen. Returns the exit status. */
int gen_command(int argc, char **argv);

#endif
