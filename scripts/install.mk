# Installing, and the source tarball.
.PHONY: install uninstall dist

ROOT = $(DESTDIR)$(PREFIX)
INSTALLED := sudoku sudoku-bench sudoku-gen
MANUALS := $(INSTALLED:%=$(BUILD)/%.1)
RELEASE := sudoku-bench-$(VERSION)
DIST ?= .
REFRESH_LINKER_CACHE = $(if $(DESTDIR),,scripts/refresh-linker-cache.sh "$(PREFIX)/lib")

$(BUILD)/sudoku.1: $(BIN)/sudoku
$(BUILD)/sudoku.1: SUMMARY = check, repair, solve and convert Sudoku grids, and grade validators
$(BUILD)/sudoku-bench.1: $(BIN)/bench
$(BUILD)/sudoku-bench.1: SUMMARY = measure what each way of threading costs
$(BUILD)/sudoku-gen.1: $(BIN)/gen
$(BUILD)/sudoku-gen.1: SUMMARY = make Sudoku grids and puzzles
$(MANUALS): scripts/man.awk
	@echo '  MAN $@'
	@awk -v program='$(BIN)/$(notdir $(filter-out $<,$^))' -v name=$(basename $(@F)) \
		-v summary='$(SUMMARY)' -v version=$(VERSION) -f $< >$@

# $(call pkg_config_file,NAME,DESCRIPTION,HEADER FOLDER,LIBRARIES). A space in a path must be escaped.
define pkg_config_file
prefix=$(subst $() ,\ ,$(PREFIX))

Name: $1
Description: $2
Version: $(VERSION)
Cflags: -I$${prefix}/include/$3
Libs: -L$${prefix}/lib $4
endef

# Two files name the same headers: sudoku-bench.pc links the static libsudoku, with all that it
# needs, and libsudoku.pc the shared one.
ABOUT_LIBSUDOKU := libsudoku, and the headers for sudoku-bench's plug-ins
ABOUT_LIBSTEAL := A work-stealing pool of threads for parallel loops
install: private export STATIC_PC = $(call pkg_config_file,sudoku-bench,$(ABOUT_LIBSUDOKU),sudoku-bench,-l:libsudoku.a $(LIBRARY_LIBS))
install: private export SHARED_PC = $(call pkg_config_file,libsudoku,$(ABOUT_LIBSUDOKU),sudoku-bench,-lsudoku)
install: private export STEAL_PC = $(call pkg_config_file,libsteal,$(ABOUT_LIBSTEAL),libsteal,-lsteal -pthread -lm)
install: $(COMMANDS) $(LIBRARY) $(SHARED_LIBRARY) $(STEAL_LIBRARY) $(MANUALS) ## install under PREFIX (/usr/local), staged in DESTDIR
	$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path))
	install -D $(BIN)/sudoku "$(ROOT)/bin/sudoku"
	install -D $(BIN)/bench "$(ROOT)/bin/sudoku-bench"
	install -D $(BIN)/gen "$(ROOT)/bin/sudoku-gen"
	install -D -m 644 -t "$(ROOT)/lib" $(LIBRARY) $(SHARED_LIBRARY) $(STEAL_LIBRARY)
	ln -sf $(notdir $(SHARED_LIBRARY)) "$(ROOT)/lib/libsudoku.so"
	install -D -m 644 -t "$(ROOT)/include/sudoku-bench" strategies/strategy.h workloads/loop.h
	install -D -m 644 -t "$(ROOT)/include/sudoku-bench/libsudoku" libsudoku/*.h
	install -D -m 644 -t "$(ROOT)/include/libsteal" libsteal/steal.h
	install -D -m 644 -t "$(ROOT)/share/libsteal" libsteal/steal.c libsteal/steal.h
	install -D -m 644 -t "$(ROOT)/share/sudoku-bench/plots" plots/*.gp
	install -D -m 644 -t "$(ROOT)/share/man/man1" $(MANUALS)
	printf '%s\n' "$$STATIC_PC" | install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/sudoku-bench.pc"
	printf '%s\n' "$$SHARED_PC" | install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/libsudoku.pc"
	printf '%s\n' "$$STEAL_PC" | install -D -m 644 /dev/stdin "$(ROOT)/lib/pkgconfig/libsteal.pc"
	$(REFRESH_LINKER_CACHE)

uninstall: ## remove what `make install` put under PREFIX
	rm -f $(INSTALLED:%="$(ROOT)/bin/%") $(INSTALLED:%="$(ROOT)/share/man/man1/%.1")
	rm -f $(foreach file,libsudoku.a libsudoku.so $(notdir $(SHARED_LIBRARY)) pkgconfig/libsudoku.pc \
		pkgconfig/sudoku-bench.pc libsteal.a pkgconfig/libsteal.pc,"$(ROOT)/lib/$(file)")
	rm -rf $(foreach name,sudoku-bench libsteal,"$(ROOT)/include/$(name)" "$(ROOT)/share/$(name)")
	$(REFRESH_LINKER_CACHE)

dist: ## pack the last commit as sudoku-bench-VERSION.tar.gz, which needs no git
	@test -e .git || { echo 'make dist needs a git checkout' >&2; exit 1; }
	@mkdir -p $(BUILD)/dist
	git describe --always >$(BUILD)/dist/COMMIT
	git archive --prefix=$(RELEASE)/ --add-file=$(BUILD)/dist/COMMIT \
		-o "$(DIST)/$(RELEASE).tar.gz" HEAD
