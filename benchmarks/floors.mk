.PHONY: floors
floors: $(BUILD)/benchmarks/floors $(BUILD)/examples/loop.so ## time the harness beside bare loops that do the same
	@$^

$(BUILD)/benchmarks/floors: $(call objects,benchmarks) $(ARCHIVES)
	@$(LINK) $(HARNESS_LIBS)

.PHONY: advice-check
advice-check: all ## set the advice on six kernels beside plain programs that follow it
	@BIN='$(BIN)' benchmarks/kernels/check.sh

STEAL_SOAK_RUNS ?= 10000000

.PHONY: steal-shapes steal-soak
steal-shapes: $(BUILD)/benchmarks/steal_shapes ## time libsteal beside oneTBB on six shapes of work, or on SHAPE
	@$< $(SHAPE)

steal-soak: cmocka $(BUILD)/tests/harness/test_steal ## check STEAL_SOAK_RUNS mixed runs of libsteal
	@$(BUILD)/tests/harness/test_steal $(STEAL_SOAK_RUNS)

$(BUILD)/benchmarks/steal_shapes: benchmarks/steal_shapes.cpp benchmarks/steal_rivals.cpp \
		$(BUILD)/libsteal/steal.o benchmarks/steal_rivals.h support/clock.h
	@: $(if $(TBB),,$(error oneTBB is missing. Run `make setup`, or install libtbb-dev and g++))
	@mkdir -p $(@D)
	@echo '  CXX $@'
	@$(CXX) -std=c++17 -I. $(CPPFLAGS) -Wall -Wextra -Wpedantic -Wconversion \
		-Wno-missing-field-initializers $(CFLAGS) $(LDFLAGS) -pthread -o $@ $(filter-out %.h,$^) -ltbb
