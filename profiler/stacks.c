#include "profiler/stacks.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): libstdc++ has no header for C that declares it */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

/* What is known of one address. */
struct frame {
    const char *library, *symbol; /* the name of its module's file, and its symbol; or "" */
    bool is_users;                /* it lies in the user's own executable or library */
    struct place place;           /* its line is known only in the user's own source */
    const char *callee; /* the imported function that the instruction there calls, or NULL */
};

struct image {
    Dwfl *modules;
    GHashTable *frames;              /* a struct frame for each address that has been looked up */
    const struct snapshot *snapshot; /* the one that is being unwound */
};

struct stack_reader {
    const struct recording *recording;
    GHashTable *images; /* a struct image for each number that has been needed */
};

static bool matches_any(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns;
}

/* Installed code is not the user's to change, so it is never the place that is blamed. */
static bool is_installed(const char *path)
{
    static const char *const patterns[] = {
        "/usr/*",         "/lib*",    "/bin/*",          "/sbin/*",
        "/proc/*",        "/rustc/*", "*/include/c++/*", "*/site-packages/*",
        "*/envs/*/lib/*", NULL};
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    return matches_any(plain, patterns) && !g_str_has_prefix(plain, "/usr/src/");
}

/* ---- Looking up an address ---- */

static const char *demangle(const char *symbol)
{
    g_autofree char *plain =
        g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    /* A suffix such as ._omp_fn.0 or .constprop.1 marks a piece that the compiler split off. */
    char *suffix = plain ? strstr(plain, " [clone") : NULL;
    if (suffix)
        *suffix = '\0';
    if (!plain)
        plain = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
    return g_intern_string(plain);
}

/* Finds the innermost line of the user's own source, going outward from any code that was inlined
 * from a system header. */
static void find_line(Dwfl_Module *module, Dwarf_Addr address, struct place *place)
{
    Dwarf_Addr bias;
    Dwarf_Die *unit = NULL, *innermost = NULL, *scopes = NULL;
    /* Clang writes no index of addresses, so the units are searched in turn. */
    while ((unit = dwfl_module_nextcu(module, unit, &bias)) &&
           dwarf_haspc(unit, address - bias) <= 0)
        continue;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    Dwarf_Files *files;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0, count = 0;
    if (!file || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    if (dwarf_getscopes(unit, address - bias, &innermost) > 0)
        count = dwarf_getscopes_die(innermost, &scopes);
    for (int i = 0; i < count && file; i++) {
        Dwarf_Attribute attribute;
        Dwarf_Word number = 0, call_line = 0;
        if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        if (!is_installed(file)) {
            const char *name =
                dwarf_formstring(dwarf_attr_integrate(&scopes[i], DW_AT_linkage_name, &attribute));
            name = name ? name : dwarf_diename(&scopes[i]);
            place->function = name && *name != '.' ? demangle(name) : place->function;
            break;
        }
        dwarf_formudata(dwarf_attr(&scopes[i], DW_AT_call_file, &attribute), &number);
        dwarf_formudata(dwarf_attr(&scopes[i], DW_AT_call_line, &attribute), &call_line);
        file = dwarf_filesrc(files, number, NULL, NULL);
        line = (int)call_line;
    }
    if (file && line && !is_installed(file))
        *place = (struct place){
            .file = g_intern_string(file), .line = line, .function = place->function};
    free(innermost);
    free(scopes);
}

/* Returns the bytes of a module at an address, or NULL if it has fewer than `size` there. */
static const unsigned char *bytes_at(Dwfl_Module *module, Dwarf_Addr address, size_t size)
{
    Dwarf_Addr bias;
    Elf_Scn *section = dwfl_module_address_section(module, &address, &bias);
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf && address + size <= data->d_size
               ? (const unsigned char *)data->d_buf + address
               : NULL;
}

/* Returns the name of the imported function whose address the loader stores in a slot, or NULL. */
static const char *import_in(Dwfl_Module *module, Dwarf_Addr slot)
{
    Dwarf_Addr bias;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Shdr header, symbols;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Rela relocation;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Scn *table = elf_getscn(elf, header.sh_link);
        for (int i = 0; gelf_getrela(elf_getdata(section, NULL), i, &relocation); i++)
            if (relocation.r_offset + bias == slot && gelf_getshdr(table, &symbols) &&
                gelf_getsym(elf_getdata(table, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol))
                return elf_strptr(elf, symbols.sh_link, symbol.st_name);
    }
    return NULL;
}

/* Returns the imported function that is called by the x86-64 instruction before a return address,
 * or NULL. The stack cannot tell: a library's function often ends by jumping to one that has no
 * name. */
static const char *find_callee(Dwfl_Module *module, Dwarf_Addr return_address)
{
    enum { CALL = 0xe8, CALL_BYTES = 5, STUB_BYTES = 12 };
    int32_t offset;
    const unsigned char *call = bytes_at(module, return_address - CALL_BYTES, CALL_BYTES);
    if (!call || *call != CALL)
        return NULL;
    memcpy(&offset, call + 1, sizeof offset);
    /* The call leads to a stub, which after at most five bytes of prefixes jumps through a slot. */
    Dwarf_Addr target = return_address + (Dwarf_Addr)(int64_t)offset;
    const unsigned char *stub = bytes_at(module, target, STUB_BYTES);
    const unsigned char *jump =
        stub ? memmem(stub, STUB_BYTES - sizeof offset, "\xff\x25", 2) : NULL;
    if (!jump)
        return NULL;
    memcpy(&offset, jump + 2, sizeof offset);
    const char *name =
        import_in(module, target + (Dwarf_Addr)(jump + 2 + sizeof offset - stub + offset));
    return name && *name ? demangle(name) : NULL;
}

/* For a frame that has made a call, the address is that of the call's last byte. */
static const struct frame *look_up(struct image *image, Dwarf_Addr address)
{
    struct frame *frame = g_hash_table_lookup(image->frames, GSIZE_TO_POINTER(address));
    if (frame)
        return frame;
    Dwfl_Module *module = dwfl_addrmodule(image->modules, address);
    const char *path =
        module ? dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL) : "";
    GElf_Off offset;
    GElf_Sym entry;
    const char *symbol =
        module ? dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL) : NULL;
    frame = g_new0(struct frame, 1);
    frame->library = g_intern_string(basename(path));
    frame->symbol = demangle(symbol && offset < entry.st_size ? symbol : "");
    frame->is_users = module && !is_installed(path);
    frame->place.function = *frame->symbol ? frame->symbol : *path ? frame->library : NULL;
    if (frame->is_users)
        find_line(module, address, &frame->place);
    if (module)
        frame->callee = find_callee(module, address + 1);
    g_hash_table_insert(image->frames, GSIZE_TO_POINTER(address), frame);
    return frame;
}

/* ---- Unwinding ---- */

static bool is_any_thread(Dwfl *modules, pid_t tid, void *image, void **thread)
{
    (void)modules, (void)tid;
    *thread = image;
    return true;
}

static pid_t list_no_threads(Dwfl *modules, void *image, void **thread)
{
    (void)modules, (void)image, (void)thread;
    return 0;
}

static bool read_stack(Dwfl *modules, Dwarf_Addr address, Dwarf_Word *word, void *image)
{
    (void)modules;
    const struct snapshot *snapshot = ((struct image *)image)->snapshot;
    uint64_t offset = address - snapshot->registers[STACK_POINTER];
    if (offset >= SNAPSHOT_STACK_BYTES - sizeof *word ||
        offset + sizeof *word > snapshot->stack_bytes)
        return false;
    memcpy(word, snapshot->stack + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *image)
{
    const struct snapshot *snapshot = ((struct image *)image)->snapshot;
    dwfl_thread_state_register_pc(thread, snapshot->pc);
    return dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, snapshot->registers);
}

/* Only a module's own debugging information is used, so that nothing is fetched from a server. */
static int find_no_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                             const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static struct image *find_image(struct stack_reader *reader, int number)
{
    static const Dwfl_Callbacks for_modules = {.find_debuginfo = find_no_debuginfo};
    static const Dwfl_Thread_Callbacks for_threads = {.next_thread = list_no_threads,
                                                      .get_thread = is_any_thread,
                                                      .memory_read = read_stack,
                                                      .set_initial_registers = set_registers};
    struct image *image = g_hash_table_lookup(reader->images, GINT_TO_POINTER(number));
    if (image)
        return image;
    image = g_new(struct image, 1);
    *image = (struct image){.modules = dwfl_begin(&for_modules),
                            .frames = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    const struct recording *recording = reader->recording;
    for (int i = 0; i < ENTRIES_IN(recording->modules, recording->module_count); i++) {
        const struct module *module = &recording->modules[i];
        g_autofree char *path = g_strndup(module->path, sizeof module->path);
        if (module->image == number && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            dwfl_report_elf(image->modules, path, path, -1, module->bias, true);
    }
    dwfl_report_end(image->modules, NULL, NULL);
    dwfl_attach_state(image->modules, NULL, 1, &for_threads, image);
    g_hash_table_insert(reader->images, GINT_TO_POINTER(number), image);
    return image;
}

struct stack {
    struct image *image;
    int depth;
    const struct frame *frames[64]; /* the innermost first */
};

/* Adds a frame, and goes on until one has a line of the user's source. */
static int add_frame(Dwfl_Frame *state, void *argument)
{
    struct stack *stack = argument;
    Dwarf_Addr pc;
    if (!dwfl_frame_pc(state, &pc, NULL))
        return DWARF_CB_ABORT;
    const struct frame *frame = look_up(stack->image, pc - (stack->depth > 0));
    stack->frames[stack->depth++] = frame;
    return frame->place.line || stack->depth == G_N_ELEMENTS(stack->frames) ? DWARF_CB_ABORT
                                                                            : DWARF_CB_OK;
}

/* ---- What a stack shows ---- */

static const char *const lock_functions[] = {"*pthread_mutex_*lock*",
                                             "*pthread_rwlock_*",
                                             "pthread_spin_*",
                                             "__lll_lock*",
                                             "mtx_*",
                                             "omp_*set_*lock",
                                             "omp_test_*lock",
                                             "GOMP_critical*",
                                             "GOMP_atomic*",
                                             "GOMP_ordered*",
                                             "__kmpc_*critical*",
                                             "__kmpc_atomic*",
                                             NULL};
static const char *const waiting_functions[] = {
    "*pthread_cond_*", "*pthread_create", "pthread_*join*", "pthread_barrier_wait", "sem_*",
    "cnd_*",           "thrd_join",       "*sched_yield",   "std::thread::*",       NULL};
static const char *const runtimes[] = {"libgomp*", "libomp*", "libiomp*", "libtbb.*", NULL};
/* These do for their caller whatever it asks. The one whose name is a number is our own. */
static const char *const basic_libraries[] = {
    "libc.*", "libpthread*", "libstdc++*", "libc++*", "[0-9]*", "", NULL};

static bool waits_for_threads(long system_call)
{
    return system_call == SYS_futex || system_call == SYS_wait4 || system_call == SYS_waitid ||
           system_call == SYS_rt_sigsuspend || system_call == SYS_rt_sigtimedwait;
}

/* Goes by the innermost frames, up to the first that is not in a basic library or a runtime. A
 * runtime further out than that has only called the program. */
static enum activity activity_of(const struct stack *stack, const struct snapshot *snapshot)
{
    bool is_waiting = false, is_locking = false;
    for (int i = 0; i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        const char *callee = i > 0 && frame->callee ? frame->callee : "";
        bool in_runtime = matches_any(frame->library, runtimes);
        /* A condition variable or a runtime that takes a lock does so in order to wait. */
        if (matches_any(frame->symbol, waiting_functions) || matches_any(callee, waiting_functions))
            return ACTIVITY_WAITING;
        is_locking = (is_locking && !in_runtime) || matches_any(frame->symbol, lock_functions) ||
                     (!in_runtime && matches_any(callee, lock_functions));
        is_waiting |= in_runtime;
        if (!in_runtime && !matches_any(frame->library, basic_libraries))
            break;
    }
    if (is_locking)
        return ACTIVITY_LOCKING;
    if (is_waiting ||
        (snapshot->kind == SNAPSHOT_ASLEEP && waits_for_threads(snapshot->system_call)))
        return ACTIVITY_WAITING;
    return snapshot->kind == SNAPSHOT_ASLEEP ? ACTIVITY_BLOCKED : ACTIVITY_WORKING;
}

/* Ranks how well a frame would serve as the place to blame. */
static int fitness_as_place(const struct frame *frame)
{
    if (frame->place.line)
        return 3;
    if (frame->is_users && *frame->symbol && strcmp(frame->symbol, "_start") != 0)
        return 2;
    return !matches_any(frame->library, basic_libraries);
}

struct observation stack_reader_observe(struct stack_reader *reader,
                                        const struct snapshot *snapshot)
{
    struct stack stack = {.image = find_image(reader, snapshot->image)};
    stack.image->snapshot = snapshot;
    dwfl_getthread_frames(stack.image->modules, 1, add_frame, &stack);
    struct observation seen = {.activity = activity_of(&stack, snapshot)};
    for (int i = 0, best = -1; i < stack.depth; i++) {
        if (fitness_as_place(stack.frames[i]) <= best)
            continue;
        best = fitness_as_place(stack.frames[i]);
        seen.place = stack.frames[i]->place;
        seen.callee = i == 0                    ? NULL
                      : stack.frames[i]->callee ? stack.frames[i]->callee
                                                : stack.frames[i - 1]->place.function;
    }
    return seen;
}

struct place stack_reader_locate(struct stack_reader *reader, int image, uintptr_t address)
{
    return look_up(find_image(reader, image), address)->place;
}

static void free_image(void *argument)
{
    struct image *image = argument;
    dwfl_end(image->modules);
    g_hash_table_unref(image->frames);
    g_free(image);
}

struct stack_reader *stack_reader_new(const struct recording *recording)
{
    struct stack_reader *reader = g_new(struct stack_reader, 1);
    *reader = (struct stack_reader){.recording = recording,
                                    .images = g_hash_table_new_full(NULL, NULL, NULL, free_image)};
    return reader;
}

void stack_reader_free(struct stack_reader *reader)
{
    g_hash_table_unref(reader->images);
    g_free(reader);
}
