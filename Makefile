# `make help` lists the targets.
VERSION := 1.2.0

CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
# Where objects go, and where the three commands go.
BUILD ?= build
BIN ?= .

ifneq ($(filter setup,$(MAKECMDGOALS)),)

# The other goals run in a second make, which probes for libraries after they are installed.
LATER := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(LATER)
setup:
	@CC='$(CC)' scripts/setup.sh
	$(if $(LATER),@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(LATER))
$(LATER): setup ; @:

else

HASH := \#
has = $(shell echo '$(HASH)include <$1>' | $(CC) $(CPPFLAGS) -E -x c - >/dev/null 2>&1 && echo yes)
need = $(if $(call has,$1),,$(error $2 is missing. Run `make setup`, or install $3))

links = $(shell echo 'int main(void) { return 0; }' | $(CC) $(LDFLAGS) -x c - $1 -o /dev/null 2>/dev/null && echo $1)

# Optional libraries. `make CADICAL= PTHREADPOOL= TBB= LLVM_OMP=` builds without them.
CADICAL := $(call has,ccadical.h)
PTHREADPOOL := $(call has,pthreadpool.h)
TBB := $(shell echo '$(HASH)include <oneapi/tbb/version.h>' | $(CXX) $(CPPFLAGS) -E -x c++ - >/dev/null 2>&1 && echo yes)
LLVM_OMP := $(or $(call links,-l:libomp.so.5),$(call links,-lomp))

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-missing-field-initializers
DEFINES := -D_GNU_SOURCE -DVERSION='"$(VERSION)"' \
	$(if $(CADICAL),-DHAVE_CADICAL) $(if $(PTHREADPOOL),-DHAVE_PTHREADPOOL) \
	$(if $(TBB),-DHAVE_TBB) $(if $(LLVM_OMP),-DHAVE_LLVM_OMP)
SOURCE_FLAGS := -std=c11 -I. $(DEFINES) $(CPPFLAGS) $(WARNINGS)
# Lets libsudoku go into a shared object, with calls still inlined as they are in an executable.
PIC := -fPIC -fno-semantic-interposition -fvisibility=hidden
LIBRARY_LIBS := -ljansson $(if $(CADICAL),-lcadical -lstdc++) -lm
HARNESS_LIBS := -pthread -lhwloc $(if $(PTHREADPOOL),-lpthreadpool) -ldl $(LIBRARY_LIBS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^

objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/main.c strategies/modules/% grader/preload/%,$(wildcard $1/*.c $1/*/*.c $1/*/*/*.c)))
LIBRARY := $(BUILD)/libsudoku.a
# Each part uses only those after it.
PARTS := commands grader workloads harness strategies generator
ARCHIVES := $(PARTS:%=$(BUILD)/lib%.a) $(LIBRARY)
SHARED_LIBRARY := $(BUILD)/libsudoku.so.1
COMMANDS := $(BIN)/gen $(BIN)/sudoku $(BIN)/bench

.PHONY: all plots lint help clean libraries thread-libraries FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS) ## build ./gen, ./sudoku and ./bench

plots: all ## measure what is missing of the quick suite, and draw plots/index.html; STRATEGIES=course chooses
	@$(BIN)/bench plot $(if $(FROM),--from '$(FROM)',--measure) $(if $(STRATEGIES),--strategy='$(STRATEGIES)')

lint: ## run clang-format, shellcheck and clang-tidy on all code
	@scripts/lint.sh $(SOURCE_FLAGS) -fopenmp -iquote strategies -iquote workloads -DCOMMIT='""' -DBUILD_FLAGS='""'

help: ## list these targets
	@echo '  setup        install the packages that are missing; other goals may follow it'
	@sed -n 's/^\([a-z-]*\):.*$(HASH)$(HASH) \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F'|' '{ printf "  %-12s %s\n", $$1, $$2 }'

clean: ## remove what was built, but no results or figures
	rm -rf $(BUILD) $(COMMANDS)

libraries:
	@: $(call need,stdio.h,A C compiler,gcc and libc6-dev) \
		$(call need,jansson.h,Jansson,libjansson-dev)
thread-libraries: libraries
	@: $(call need,hwloc.h,hwloc,libhwloc-dev) $(call need,omp.h,OpenMP,libomp-dev)
$(call objects,strategies): | thread-libraries

# Each of these files changes only when its text does, and then all that depends on it is rebuilt.
remember = mkdir -p $(@D); text='$(subst ','\'',$1)'; \
	[ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" >$@
COMMIT = $(shell test -e .git && git describe --always --dirty 2>/dev/null || cat COMMIT 2>/dev/null)
$(BUILD)/flags: FORCE | libraries
	@$(call remember,$(CC) $(SOURCE_FLAGS) $(PIC) $(CFLAGS) $(LDFLAGS))
$(BUILD)/commit: FORCE
	@$(call remember,$(COMMIT))

$(BUILD)/harness/results/context.o: $(BUILD)/commit
$(BUILD)/harness/results/context.o: private EXTRA = -DCOMMIT='"$(COMMIT)"' \
	-DBUILD_FLAGS='"$(subst ',,$(subst ",,$(CFLAGS)))"'
$(BUILD)/libsudoku/%.o: private EXTRA = $(PIC)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(CC) $(SOURCE_FLAGS) $(CFLAGS) $(EXTRA) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects,libsudoku)
$(foreach part,$(PARTS),$(eval $(BUILD)/lib$(part).a: $(call objects,$(part))))
$(ARCHIVES):
	@rm -f $@ && $(AR) qcs $@ $^

$(SHARED_LIBRARY): $(call objects,libsudoku)
	@echo '  LINK $@'
	@$(LINK) -shared -Wl,-soname,$(@F),--exclude-libs,ALL $(LIBRARY_LIBS)

$(COMMANDS): $(BIN)/%: $(BUILD)/commands/%/main.o $(ARCHIVES)
	@echo '  LINK $@'
	@$(LINK) $(HARNESS_LIBS)

include strategies/modules/modules.mk grader/grader.mk
include tests/tests.mk benchmarks/floors.mk scripts/install.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)

endif
