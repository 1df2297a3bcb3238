.PHONY: floors
floors: $(BUILD)/benchmarks/floors $(BUILD)/examples/loop.so ## time the harness beside bare loops that do the same
	@$^

$(BUILD)/benchmarks/floors: $(call objects,benchmarks) $(ARCHIVES)
	@$(LINK) $(HARNESS_LIBS)
