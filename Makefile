# `make help` lists the targets.
VERSION := 1.3.0

CFLAGS ?= -O2 -g
PREFIX ?= /usr/local
# Objects go into BUILD, and the three commands into BIN.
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
# $(call has,HEADER) gives "yes" if the compiler finds the header, and `need` stops make if it does not.
has = $(shell echo '$(HASH)include <$1>' | $(CC) $(CPPFLAGS) $(GLIB_FLAGS) -E -x c - >/dev/null 2>&1 && echo yes)
need = $(if $(call has,$1),,$(error $2 is missing. Run `make setup`, or install $3))

# $(call links,FLAG) gives the flag if a program links with it, and otherwise nothing.
links = $(shell echo 'int main(void) { return 0; }' | $(CC) $(LDFLAGS) -x c - $1 -o /dev/null 2>/dev/null && echo $1)

# These libraries are optional. `make CADICAL= PTHREADPOOL= TBB= LLVM_OMP=` builds without them.
CADICAL := $(call has,ccadical.h)
PTHREADPOOL := $(call has,pthreadpool.h)
TBB := $(shell echo '$(HASH)include <oneapi/tbb/version.h>' | $(CXX) $(CPPFLAGS) -E -x c++ - >/dev/null 2>&1 && echo yes)
LLVM_OMP := $(or $(call links,-l:libomp.so.5),$(call links,-lomp))

# Only the commands need GLib and libseccomp. GLib's headers count as the system's, so that our
# warnings do not apply to them.
GLIB_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0 2>/dev/null))
GLIB_LIBS := $(shell pkg-config --libs glib-2.0 2>/dev/null)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wno-missing-field-initializers
DEFINES := -D_GNU_SOURCE -DVERSION='"$(VERSION)"' \
	$(if $(CADICAL),-DHAVE_CADICAL) $(if $(PTHREADPOOL),-DHAVE_PTHREADPOOL) \
	$(if $(TBB),-DHAVE_TBB) $(if $(LLVM_OMP),-DHAVE_LLVM_OMP)
SOURCE_FLAGS := -std=c11 -I. $(DEFINES) $(CPPFLAGS) $(GLIB_FLAGS) $(WARNINGS)
# These flags let a library go into a shared object, while its calls are still inlined as they would
# be in an executable.
PIC := -fPIC -fno-semantic-interposition -fvisibility=hidden
# conda's iconv.h belongs to GNU libiconv, and not to the C library.
LIBRARY_LIBS := -ljansson $(call links,-liconv) $(if $(CADICAL),-lcadical -lstdc++) -lm
# Loading the shared C++ library would take a command, or a trial, longer than the rest of its start.
CXX_RUNTIME := $(or $(call links,-l:libstdc++.a),-lstdc++)
HARNESS_LIBS := -pthread -lhwloc $(if $(PTHREADPOOL),-lpthreadpool) -ldl $(GLIB_LIBS) -lseccomp -ldw -lelf \
	$(filter-out -lstdc++,$(LIBRARY_LIBS)) $(CXX_RUNTIME) -lm
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^

# $(call objects,FOLDER) lists the objects of a folder, apart from each main.c and the code that is
# built into shared objects of its own.
objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/main.c strategies/modules/% grader/preload/% profiler/preload/%,$(wildcard $1/*.c $1/*/*.c $1/*/*/*.c)))
LIBRARY := $(BUILD)/libsudoku.a
STEAL_LIBRARY := $(BUILD)/libsteal.a
archive = $(BUILD)/lib$(1:lib%=%).a
# Each part uses only the parts after it, so this is also the order in which they are linked.
PARTS := commands grader profiler workloads harness support strategies libsteal generator
ARCHIVES := $(foreach part,$(PARTS),$(call archive,$(part))) $(LIBRARY)
SHARED_LIBRARY := $(BUILD)/libsudoku.so.1
COMMANDS := $(BIN)/gen $(BIN)/sudoku $(BIN)/bench

.PHONY: all plots lint help clean libraries thread-libraries command-libraries FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS) ## build ./gen, ./sudoku and ./bench

plots: all ## measure what is missing of the quick suite, and draw plots/index.html; STRATEGIES=course chooses
	@$(BIN)/bench plot $(if $(FROM),--from '$(FROM)',--measure) $(if $(STRATEGIES),--strategy='$(STRATEGIES)')

lint: ## run clang-format, shellcheck and clang-tidy on all code
	@scripts/lint.sh $(SOURCE_FLAGS) -fopenmp -iquote strategies -iquote workloads -iquote libsteal -DCOMMIT='""' -DBUILD_FLAGS='""'

help: ## list these targets
	@echo '  setup        install the packages that are missing; other goals may follow it'
	@sed -n 's/^\([a-z-]*\):.*$(HASH)$(HASH) \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | \
		awk -F'|' '{ printf "  %-14s %s\n", $$1, $$2 }'

clean: ## remove what was built, but no results or figures
	rm -rf $(BUILD) $(COMMANDS)

libraries:
	@: $(call need,stdio.h,A C compiler,gcc and libc6-dev) \
		$(call need,jansson.h,Jansson,libjansson-dev)
thread-libraries: libraries
	@: $(call need,hwloc.h,hwloc,libhwloc-dev) $(call need,omp.h,OpenMP,libomp-dev)
$(call objects,strategies): | thread-libraries
command-libraries: libraries
	@: $(call need,glib.h,GLib,libglib2.0-dev and pkg-config) \
		$(call need,seccomp.h,libseccomp,libseccomp-dev) $(call need,elfutils/libdwfl.h,elfutils,libdw-dev)
$(call objects,commands) $(call objects,grader) $(call objects,profiler): | command-libraries

# $(call remember,TEXT) writes TEXT to the target only if it differs from what is there. So a change
# of the flags or of the commit rebuilds what depends on it, and nothing else does.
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
$(BUILD)/workloads/loop_source.o: workloads/loop.h workloads/sanitized/main.c
$(BUILD)/workloads/loop_source.o: private EXTRA = -fno-lto
$(BUILD)/libsudoku/%.o: private EXTRA = $(PIC)
$(BUILD)/libsteal/%.o: private EXTRA = $(PIC)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(CC) $(SOURCE_FLAGS) $(CFLAGS) $(EXTRA) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects,libsudoku)
$(foreach part,$(PARTS),$(eval $(call archive,$(part)): $(call objects,$(part))))
$(ARCHIVES):
	@rm -f $@ && $(AR) qcs $@ $^

$(SHARED_LIBRARY): $(call objects,libsudoku)
	@echo '  LINK $@'
	@$(LINK) -shared -Wl,-soname,$(@F),--exclude-libs,ALL $(LIBRARY_LIBS)

$(COMMANDS): $(BIN)/%: $(BUILD)/commands/%/main.o $(ARCHIVES)
	@echo '  LINK $@'
	@$(LINK) $(HARNESS_LIBS)

include strategies/modules/modules.mk commands/trial/trial.mk grader/grader.mk profiler/profiler.mk
include tests/tests.mk benchmarks/floors.mk scripts/install.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)

endif
