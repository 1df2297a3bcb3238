/* A module is a plug-in strategy that is carried inside the program, and loaded only when it is
 * used. So no other strategy pays for loading its library, two OpenMP runtimes never bind each
 * other's symbols, and a copy of the program needs no files beside it. */
#ifndef STRATEGIES_MODULE_H
#define STRATEGIES_MODULE_H

struct module {
    const char *start, *end; /* The bytes of a shared object lie between these. */
};

/* Embeds a file in the program, and defines NAME_start and NAME_end at its two ends. The file must
 * be on the assembler's include path, which modules/modules.mk sets. */
#define EMBED_FILE(name, file)                                                                     \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" file "\"\n" #name                  \
            "_end:\n.popsection");                                                                 \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[]

#endif
