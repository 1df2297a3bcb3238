# Included by the Makefile: the library that ./sudoku grade preloads, and the programs that its tests
# grade. They run in processes of their own, so they are built without the sanitizers of CFLAGS.
PRELOAD := $(BUILD)/grader/preload/interpose.so
UNSANITIZED_CC = $(CC) $(SOURCE_FLAGS) $(filter-out -fsanitize=%,$(CFLAGS) $(LDFLAGS)) -pthread

# Before glibc 2.34, the functions that it stands in front of are in libpthread.
$(PRELOAD): grader/preload/interpose.c grader/preload/record.h libsudoku/random.h $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(UNSANITIZED_CC) -shared -fPIC -s -o $@ $< -Wl,--no-as-needed -lpthread -ldl

# probe.c embeds it, which link-time optimisation would put off until the path is forgotten.
$(BUILD)/grader/probe.o: $(PRELOAD)
$(BUILD)/grader/probe.o: private EXTRA = -I$(dir $(PRELOAD)) -fno-lto

VALIDATORS := $(BUILD)/examples/course $(BUILD)/tests/grade/validator
test: $(VALIDATORS) $(BUILD)/examples/course-static

$(VALIDATORS): $(BUILD)/%: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(UNSANITIZED_CC) -o $@ $<

# Its test is skipped where there is no static C library.
$(BUILD)/examples/course-static: examples/course.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(UNSANITIZED_CC) -static -o $@ $< 2>/dev/null || true
