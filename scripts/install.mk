# Installing, and the source tarball.
.PHONY: install uninstall dist

ROOT = $(DESTDIR)$(PREFIX)
INSTALLED := sudoku sudoku-bench sudoku-gen
MANUALS := $(INSTALLED:%=$(BUILD)/%.1)
RELEASE := sudoku-bench-$(VERSION)
DIST ?= .

$(BUILD)/sudoku.1: $(BIN)/sudoku
$(BUILD)/sudoku.1: SUMMARY = check, repair, solve and convert Sudoku grids
$(BUILD)/sudoku-bench.1: $(BIN)/bench
$(BUILD)/sudoku-bench.1: SUMMARY = measure what each way of threading costs
$(BUILD)/sudoku-gen.1: $(BIN)/gen
$(BUILD)/sudoku-gen.1: SUMMARY = make Sudoku grids and puzzles
$(MANUALS): scripts/man.awk
	@echo '  MAN $@'
	@awk -v program='$(BIN)/$(notdir $(filter-out $<,$^))' -v name=$(basename $(@F)) \
		-v summary='$(SUMMARY)' -v version=$(VERSION) -f $< >$@

# The library is static, so Libs names all that it needs. A space in a path must be escaped.
define PKG_CONFIG_FILE
prefix=$(subst $() ,\ ,$(PREFIX))

Name: sudoku-bench
Description: libsudoku, and the header for sudoku-bench's plug-in strategies
Version: $(VERSION)
Cflags: -I$${prefix}/include/sudoku-bench
Libs: -L$${prefix}/lib -lsudoku $(LIBRARY_LIBS)
endef

install: private export PKG_CONFIG_TEXT = $(PKG_CONFIG_FILE)
install: $(COMMANDS) $(LIBRARY) $(MANUALS) ## install under PREFIX (/usr/local), staged in DESTDIR
	$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path))
	install -D $(BIN)/sudoku "$(ROOT)/bin/sudoku"
	install -D $(BIN)/bench "$(ROOT)/bin/sudoku-bench"
	install -D $(BIN)/gen "$(ROOT)/bin/sudoku-gen"
	install -D -m 644 -t "$(ROOT)/lib" $(LIBRARY)
	install -D -m 644 -t "$(ROOT)/include/sudoku-bench" strategies/strategy.h
	install -D -m 644 -t "$(ROOT)/include/sudoku-bench/libsudoku" libsudoku/*.h
	install -D -m 644 -t "$(ROOT)/share/sudoku-bench/plots" plots/*.gp
	install -D -m 644 -t "$(ROOT)/share/man/man1" $(MANUALS)
	printf '%s\n' "$$PKG_CONFIG_TEXT" | \
		install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/sudoku-bench.pc"

uninstall: ## remove what `make install` put under PREFIX
	rm -f $(INSTALLED:%="$(ROOT)/bin/%") $(INSTALLED:%="$(ROOT)/share/man/man1/%.1")
	rm -f "$(ROOT)/lib/libsudoku.a" "$(ROOT)/lib/pkgconfig/sudoku-bench.pc"
	rm -rf "$(ROOT)/include/sudoku-bench" "$(ROOT)/share/sudoku-bench"

dist: ## pack the last commit as sudoku-bench-VERSION.tar.gz, which needs no git
	@test -e .git || { echo 'make dist needs a git checkout' >&2; exit 1; }
	@mkdir -p $(BUILD)/dist
	git describe --always >$(BUILD)/dist/COMMIT
	git archive --prefix=$(RELEASE)/ --add-file=$(BUILD)/dist/COMMIT \
		-o "$(DIST)/$(RELEASE).tar.gz" HEAD
