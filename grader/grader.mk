# The Makefile includes this file. It builds the library that ./sudoku grade preloads, and the
# validators that the tests grade. Both run in processes of their own, so they are built without the
# sanitizers that CFLAGS may name.
PRELOAD := $(BUILD)/grader/preload/interpose.so
UNSANITIZED_CC = $(CC) $(SOURCE_FLAGS) $(filter-out -fsanitize=%,$(CFLAGS) $(LDFLAGS)) -pthread

# It links libpthread because, before glibc 2.34, the functions that it wraps are there.
$(PRELOAD): grader/preload/interpose.c grader/preload/named_objects.c grader/preload/counters.h \
		libsudoku/random.h $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(UNSANITIZED_CC) -shared -fPIC -s -o $@ $(filter %.c,$^) -Wl,--no-as-needed -lpthread -ldl

# thread_tracker.c embeds the library with the assembler's .incbin. Link-time optimisation is off
# because it would run the assembler at link time, without the -I that finds the library.
$(BUILD)/grader/thread_tracker.o: $(PRELOAD)
$(BUILD)/grader/thread_tracker.o: private EXTRA = -I$(dir $(PRELOAD)) -fno-lto

# build.c embeds this source in the same way.
$(BUILD)/grader/build.o: grader/preload/linked_in.c
$(BUILD)/grader/build.o: private EXTRA = -fno-lto

VALIDATORS := $(BUILD)/examples/course $(BUILD)/examples/course-repair \
	$(addprefix $(BUILD)/tests/grade/,validator habits trespasser)
test: $(VALIDATORS) $(BUILD)/examples/course-static $(BUILD)/tests/grade/old_landlock.so

$(BUILD)/tests/grade/old_landlock.so: tests/grade/old_landlock.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(UNSANITIZED_CC) -shared -fPIC -o $@ $< -ldl

$(VALIDATORS): $(BUILD)/%: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(UNSANITIZED_CC) -o $@ $<

# This build fails where there is no static C library, and the test that needs it is then skipped.
$(BUILD)/examples/course-static: examples/course.c $(BUILD)/flags
	@mkdir -p $(@D)
	@$(UNSANITIZED_CC) -static -o $@ $< 2>/dev/null || true
