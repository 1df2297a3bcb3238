$(BUILD)/tests/library/%: $(BUILD)/tests/library/%.o $(BUILD)/libgenerator.a $(LIBRARY)
	@$(LINK) -lcmocka $(LIBRARY_LIBS)
