# The executable of a trial, which the benchmark carries inside itself; see harness/trial/trial.h.
# Each library that a process links makes its forks slower, so a trial gets only what it runs. If it
# fails to link, one of these files has come to need GLib, Jansson or hwloc, and must do without.
TRIAL := $(BUILD)/sudoku-bench-trial
TRIAL_SOURCES := commands/trial/main.c $(wildcard harness/trial/*.c harness/runtime/*.c) \
	$(addprefix harness/results/,shares.c stats.c) \
	$(addprefix support/,child_link.c out_of_memory.c phrase.c) \
	$(addprefix workloads/,empty.c tally.c task_log.c loop_runner.c loop_state.c loop_probe.c loop_race.c) \
	$(addprefix workloads/sudoku/,grid_runners.c apply.c batch.c check.c reference.c repair.c solve.c)
TRIAL_LIBS := -pthread $(if $(PTHREADPOOL),-lpthreadpool) -ldl $(if $(CADICAL),-lcadical $(CXX_RUNTIME)) -lm

$(TRIAL): $(TRIAL_SOURCES:%.c=$(BUILD)/%.o) \
		$(foreach part,strategies libsteal generator,$(call archive,$(part))) $(LIBRARY)
	@echo '  LINK $@'
	@$(LINK) $(TRIAL_LIBS)

$(BUILD)/harness/experiment/launch.o: $(TRIAL)
$(BUILD)/harness/experiment/launch.o: private EXTRA = -Wa,-I$(BUILD) -fno-lto
