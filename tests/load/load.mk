# make soak [SOAK_SECONDS=600]     mixed load on a server; part of `make torture`
# make bench-serve                 the server's speed beside nginx's and the disk's

SOAK_SECONDS ?= 600

.PHONY: soak torture bench-serve
torture: soak

soak: all
	@BUILD=$(abspath $(BUILD)) $(PYTHON) tests/load/soak.py $(SOAK_SECONDS)

bench-serve: all
	@BUILD=$(abspath $(BUILD)) $(PYTHON) tests/load/figures.py
