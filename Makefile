# `make help` lists the targets.
VERSION := 1.0.0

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
	$(if $(LATER),@$(MAKE) --no-print-directory $(LATER))
$(LATER): setup ; @:

else

HASH := \#
has = $(shell echo '$(HASH)include <$1>' | $(CC) $(CPPFLAGS) -E -x c - >/dev/null 2>&1 && echo yes)
need = $(if $(call has,$1),,$(error $2 is missing. Run `make setup`, or install $3))

# Optional libraries: `make CADICAL= PTHREADPOOL=` builds without them.
CADICAL := $(call has,ccadical.h)
PTHREADPOOL := $(call has,pthreadpool.h)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings
DEFINES := -D_GNU_SOURCE $(if $(CADICAL),-DHAVE_CADICAL) $(if $(PTHREADPOOL),-DHAVE_PTHREADPOOL)
SOURCE_FLAGS := -std=c11 -I. $(DEFINES) $(CPPFLAGS) $(WARNINGS)
LIBRARY_LIBS := -ljansson $(if $(CADICAL),-lcadical -lstdc++) -lm

objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %main.c,$(wildcard $1/*.c $1/*/*.c)))
LIBRARY := $(BUILD)/libsudoku.a
GENERATOR := $(call objects,generator)

$(LIBRARY): $(call objects,libsudoku)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tests/library/%: $(BUILD)/tests/library/%.o $(GENERATOR) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBRARY_LIBS)

.SECONDARY:
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)

endif
