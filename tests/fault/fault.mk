# make torture    the crash, damage and load campaigns at TORTURE_PERCENT (100) of their length

$(BUILD)/tests/fault/%.so: tests/fault/%.c $(BUILD)/flags
	$(call say,CC) $(CC) $(LANGUAGE) $(WARNINGS) $(if $(WERROR),-Werror) -O1 -U_FORTIFY_SOURCE \
	    -fPIC -shared -pthread $< -o $@ -ldl

test-programs: $(BUILD)/tests/fault/inject.so $(BUILD)/tests/fault/platform.so

.PHONY: torture
torture:
	@$(MAKE) test PYTEST_FLAGS='--slow -m torture -rP --show-capture=stdout'
