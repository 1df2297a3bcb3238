#include "commands/gen/gen.h"
#include "harness/base/program.h"

int main(int argc, char **argv)
{
    program_start();
    return program_end(gen_command(argc, argv));
}
