# make bench    each figure of speed and size, beside its baseline and its target
#
# SIZES='20000 1000000' picks the logs' sizes, and PARTS='audit tiles' what to measure after the
# import. BENCH_DIR needs room for 1.5 kB an entry, on the kind of disk that is to be measured.

BENCH_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c))

.PHONY: bench
bench: all $(BENCH_PROGRAMS)
	@BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) -B tests/bench/measure.py \
	    --folder $(or $(BENCH_DIR),$(BUILD)) $(SIZES:%=--size %) $(PARTS:%=--part %)

test-programs: $(call objects,tests/bench/*.c)
