.PHONY: floors
floors: $(BUILD)/benchmarks/floors ## time the harness beside bare loops that do the same
	@$<

$(BUILD)/benchmarks/floors: %: %.o $(ARCHIVES)
	@$(LINK) $(HARNESS_LIBS)
