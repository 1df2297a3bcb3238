# Included by the Makefile. tests/run.sh describes what a test program must do.
FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
# The time is for the whole soak. The counts are upper limits for each strategy, on one CPU and
# again on two. An empty list of strategies means all, and SOAK_BUSY=0 leaves out the busy process.
SOAK_SECONDS ?= 600
SOAK_CHECKS ?= 10000000
SOAK_REPAIRS ?= 100000
SOAK_THREADS ?= 2
SOAK_BUSY ?= 1
SOAK_STRATEGIES ?=

built_from = $(patsubst %.c,$(BUILD)/%$2,$(wildcard $1))
LIBRARY_TESTS := $(call built_from,tests/library/test_*.c)
HARNESS_TESTS := $(call built_from,tests/harness/test_*.c)
COMMAND_TESTS := $(wildcard tests/commands/*.sh)
# The course's examples are whole programs, and every other example is a plug-in.
COURSE_SOURCES := $(wildcard examples/course*.c)
COURSE_PROGRAMS := $(COURSE_SOURCES:%.c=$(BUILD)/tests/%)
FIXTURES := $(call built_from,tests/fixtures/*.c $(filter-out $(COURSE_SOURCES),$(wildcard examples/*.c)),.so)
TESTS ?= $(COMMAND_TESTS) $(HARNESS_TESTS) $(LIBRARY_TESTS)

# Archer tells ThreadSanitizer how LLVM's OpenMP runtime synchronises.
SANITIZERS = $(patsubst -fsanitize=%,%,$(filter -fsanitize=%,$(CFLAGS)))
ARCHER = $(wildcard $(shell $(CC) -print-resource-dir 2>/dev/null)/../../libarcher.so)
TEST_ENVIRONMENT = BIN='$(BIN)' BUILD='$(BUILD)' SANITIZERS='$(SANITIZERS)' \
	$(if $(findstring thread,$(SANITIZERS)),OMP_TOOL_LIBRARIES="$${OMP_TOOL_LIBRARIES:-$(ARCHER)}")

.PHONY: test test-library fuzz soak cmocka jq

test: cmocka jq all $(FIXTURES) $(SHARED_LIBRARY) $(TESTS) ## run all the tests, or those in TESTS
	@$(TEST_ENVIRONMENT) tests/run.sh $(TESTS)

test-library: cmocka $(LIBRARY_TESTS) ## test only libsudoku and the generator, each through $RUN
	@$(TEST_ENVIRONMENT) RUN='$(RUN)' tests/run.sh $(LIBRARY_TESTS)

fuzz: $(BUILD)/fuzz/read ## fuzz the reader for FUZZ_SECONDS, with Clang's libFuzzer
	@mkdir -p $(BUILD)/fuzz/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=30 -artifact_prefix=$(BUILD)/fuzz/ \
		$(BUILD)/fuzz/corpus tests/forms

soak: all $(BUILD)/tests/soak ## check and repair with every strategy, under load, for SOAK_SECONDS in all
	@$(TEST_ENVIRONMENT) tests/soak.sh $(SOAK_SECONDS) $(SOAK_BUSY) $(SOAK_THREADS) \
		$(SOAK_CHECKS) $(SOAK_REPAIRS) $(SOAK_STRATEGIES)

cmocka:
	@: $(call need,cmocka.h,cmocka,libcmocka-dev)
jq:
	@: $(if $(shell command -v jq),,$(error jq is missing. Run `make setup`, or install jq))

$(LIBRARY_TESTS): %: %.o $(BUILD)/libgenerator.a $(LIBRARY)
	@$(LINK) -lcmocka $(LIBRARY_LIBS)

$(HARNESS_TESTS): %: %.o $(ARCHIVES)
	@$(LINK) -lcmocka $(HARNESS_LIBS)

$(BUILD)/tests/soak: %: %.o $(ARCHIVES)
	@$(LINK) $(HARNESS_LIBS)

# These get the sanitizers of CFLAGS, so that a build with ThreadSanitizer tests them for races.
test: $(COURSE_PROGRAMS)
$(COURSE_PROGRAMS): $(BUILD)/tests/%: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(CC) -std=c11 $(WARNINGS) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $<

# A sanitizer's runtime must be the first library, so a program that is to be watched has none.
$(BUILD)/tests/harness/test_profiler: | $(BUILD)/tests/programs/subject
$(BUILD)/tests/programs/subject: tests/programs/subject.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(CC) -D_GNU_SOURCE $(WARNINGS) -O1 -g -fopenmp -pthread -o $@ $<

# Built as a user builds a plug-in: against the public headers, and with no sanitizer.
$(FIXTURES): $(BUILD)/%.so: %.c strategies/strategy.h workloads/loop.h $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(CC) -std=c11 -D_GNU_SOURCE -Istrategies -Iworkloads $(WARNINGS) $(filter-out -fsanitize=%,$(CFLAGS)) \
		-shared -fPIC -pthread -o $@ $< -ldl

READER := libsudoku/grid.c $(wildcard libsudoku/read/*.c)
$(BUILD)/fuzz/read: tests/fuzz/read.c $(READER) $(wildcard libsudoku/*.h libsudoku/read/*.h)
	@mkdir -p $(@D)
	@echo '  LINK $@'
	@$(FUZZ_CC) $(SOURCE_FLAGS) -O1 -g -fsanitize=fuzzer,address,undefined \
		-fno-sanitize-recover=all -o $@ $< $(READER) -ljansson -lm
