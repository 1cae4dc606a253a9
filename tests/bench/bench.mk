# make bench    each figure of speed and size as Markdown, and then each beside its target
#
# SIZES='20000 1000000' picks the logs' sizes, and PARTS='audit tiles' what to measure; an unknown
# part lists them all. BENCH_DIR needs room for 2 kB an entry, on the kind of disk that is to be
# measured. Progress goes to standard error.

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

.PHONY: bench
bench: all $(BENCH_PROGRAMS)
	@BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) -B tests/bench/measure.py \
	    --folder $(or $(BENCH_DIR),$(BUILD)) $(SIZES:%=--size %) $(PARTS:%=--part %)

test-programs: $(call objects,tests/bench/*.c)
