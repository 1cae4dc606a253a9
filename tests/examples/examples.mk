test-programs: $(BUILD)/tests/examples/harness

.PHONY: demo
demo:
	@tools/scripts/packages install build
	@echo 'Building...'
	@$(MAKE) $(PARALLEL) $(PROGRAMS) >/dev/null
	@tests/examples/demo $(BUILD) $(BUILD)/demo $(INPUT)
