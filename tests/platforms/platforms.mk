# What the tests of other platforms run.

ifndef SANITIZE
test-programs: $(BUILD)/static/benchlog-verify
endif
