#include "harness/cli/program.h"
#include "harness/commands/gen.h"

int main(int argc, char **argv)
{
    program_start();
    return program_end(gen_command(argc, argv));
}
