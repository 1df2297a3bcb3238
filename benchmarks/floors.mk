.PHONY: floors
floors: $(BUILD)/benchmarks/floors $(BUILD)/examples/loop.so ## time the harness beside bare loops that do the same
	@$^

$(BUILD)/benchmarks/floors: $(patsubst %.c,$(BUILD)/%.o,$(wildcard benchmarks/*.c)) $(ARCHIVES)
	@$(LINK) $(HARNESS_LIBS)

.PHONY: advice-check
advice-check: all ## test the advice in plain programs; KERNELS='sparse once' INVOCATIONS=3 is shorter
	@BIN='$(BIN)' KERNELS='$(KERNELS)' INVOCATIONS='$(INVOCATIONS)' benchmarks/kernels/check.sh

.PHONY: command-times
command-times: all ## time each command and format; AGAINST=folder compares another build
	@BIN='$(BIN)' benchmarks/commands.sh $(if $(AGAINST),'$(AGAINST)')

.PHONY: program-check
program-check: all ## count how often `bench program` names the known cause, in RUNS runs of each program
	@BIN='$(BIN)' benchmarks/programs/check.sh

STEAL_SOAK_RUNS ?= 10000000

.PHONY: steal-shapes steal-soak
steal-shapes: $(BUILD)/benchmarks/steal_shapes ## time libsteal beside OpenMP and oneTBB; OPTIONS=--help says how
	@$< $(value OPTIONS)

steal-soak: cmocka $(BUILD)/tests/harness/test_steal ## check STEAL_SOAK_RUNS mixed runs of libsteal
	@$(BUILD)/tests/harness/test_steal $(STEAL_SOAK_RUNS)

# The loops are vectorised, as they would be in a numerical program.
SHAPES_CXX = $(CXX) -std=c++17 -I. $(CPPFLAGS) -Wall -Wextra -Wpedantic -Wconversion \
	-Wno-missing-field-initializers $(CFLAGS) -ftree-vectorize -fopenmp -pthread
SHAPES_OBJECTS := $(patsubst %.cpp,$(BUILD)/%.o,$(wildcard benchmarks/steal_*.cpp))

$(SHAPES_OBJECTS): $(BUILD)/%.o: %.cpp $(BUILD)/flags
	@: $(if $(TBB),,$(error oneTBB is missing. Run `make setup`, or install libtbb-dev and g++))
	@mkdir -p $(@D)
	@echo '  CXX $<'
	@$(SHAPES_CXX) -MMD -MP -c -o $@ $<

# RIVAL_SOURCES and RIVAL_FLAGS add rivals from outside the project; see steal_rivals.h.
$(BUILD)/benchmarks/rivals: FORCE
	@$(call remember,$(RIVAL_SOURCES) $(RIVAL_FLAGS))

$(BUILD)/benchmarks/steal_shapes: $(SHAPES_OBJECTS) $(BUILD)/libsteal/steal.o $(RIVAL_SOURCES) \
		$(BUILD)/benchmarks/rivals
	@echo '  LINK $@'
	@$(SHAPES_CXX) $(LDFLAGS) -o $@ $(filter-out %/rivals,$^) $(RIVAL_FLAGS) -ltbb -ldl
