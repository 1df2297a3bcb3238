# The Makefile includes this file. It builds the library that ./bench program preloads, which watch.c
# carries inside the benchmark. It runs in the user's program, so it is built without the sanitizers that
# CFLAGS may name.
RECORDER := $(BUILD)/profiler/preload/record.so

$(RECORDER): profiler/preload/record.c profiler/recording.h support/clock.h $(BUILD)/flags
	@mkdir -p $(@D)
	@echo '  CC $<'
	@$(UNSANITIZED_CC) -shared -fPIC -s -o $@ $< -Wl,--no-as-needed -lpthread -lrt -ldl

$(BUILD)/profiler/watch.o: $(RECORDER)
$(BUILD)/profiler/watch.o: private EXTRA = -Wa,-I$(dir $(RECORDER)) -fno-lto
