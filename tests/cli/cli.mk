$(BUILD)/tests/programs/progress: $(CLI_OBJECTS)
