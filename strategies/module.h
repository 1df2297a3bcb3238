/* A module is a plug-in strategy that is carried inside the program, and loaded only when it is
 * used. So no other strategy pays for loading its library, two OpenMP runtimes never bind each
 * other's symbols, and a copy of the program needs no files beside it. The benchmark carries the
 * executable of its trials in the same way. */
#ifndef STRATEGIES_MODULE_H
#define STRATEGIES_MODULE_H

struct embedded_file {
    const char *name;
    const char *start, *end; /* The file's bytes lie between these. */
    int fd;                  /* This is 0 until embedded_file_open has made a copy. */
};

/* Embeds a file in the program, and defines a struct embedded_file called `variable` for it. The
 * file must be on the assembler's include path, which the Makefile sets. */
#define EMBED_FILE(variable, file)                                                                 \
    __asm__(".pushsection .rodata\n" #variable "_start: .incbin \"" file "\"\n" #variable          \
            "_end:\n.popsection");                                                                 \
    __attribute__((visibility("hidden"))) extern const char variable##_start[], variable##_end[];  \
    static struct embedded_file variable = {file, variable##_start, variable##_end}

/* Returns the descriptor of a copy of the file in memory, which can be loaded or executed. The
 * first call makes the copy, and it stays open until an exec. The descriptor is 10 or more, like
 * that of any file that a child is given. On failure, this returns -1 and sets errno. */
int embedded_file_open(struct embedded_file *file);

#endif
