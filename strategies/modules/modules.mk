# The shared objects that the program carries inside itself; see strategies/module.h.
MODULES := $(BUILD)/modules
SANITIZE_FLAGS = $(filter -fsanitize=%,$(CFLAGS))
MODULE_HEADERS := strategies/strategy.h strategies/job.h strategies/handover.h

$(BUILD)/strategies/module.o: $(MODULES)/omp.so $(if $(LLVM_OMP),$(MODULES)/llvm-omp.so) \
	$(if $(TBB),$(MODULES)/tbb.so)
$(BUILD)/strategies/module.o: private EXTRA = -Wa,-I$(MODULES) -fno-lto

$(MODULES)/omp.o: strategies/modules/omp.c $(MODULE_HEADERS) $(BUILD)/flags | thread-libraries
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(CC) $(SOURCE_FLAGS) $(CFLAGS) -fPIC -fopenmp -c -o $@ $<

$(MODULES)/omp.so: $(MODULES)/omp.o
	@$(LINK) -shared -fopenmp

# LLVM's runtime also answers the calls that GCC generates, so this needs no Clang.
$(MODULES)/llvm-omp.so: $(MODULES)/omp.o
	@$(LINK) -shared $(LLVM_OMP)

# This is built without sanitizers. They would see oneTBB's headers but not its library, and so
# would report false races.
$(MODULES)/tbb.so: strategies/modules/tbb.cpp $(MODULE_HEADERS) $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CXX $<'
	@$(CXX) -std=c++17 -I. $(CPPFLAGS) -Wall -Wextra -Wpedantic -Wconversion \
		$(filter-out $(SANITIZE_FLAGS) -g,$(CFLAGS)) \
		$(if $(findstring thread,$(SANITIZE_FLAGS)),-DUNDER_THREAD_SANITIZER) \
		$(LDFLAGS) -shared -fPIC -pthread -o $@ $< -ltbb
