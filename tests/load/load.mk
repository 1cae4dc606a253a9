# make soak    mixed load on a server for SOAK_SECONDS; part of `make torture`

SOAK_SECONDS ?= 600

.PHONY: soak
torture: soak

soak: all
	@tools/scripts/packages install soak
	@BUILD=$(abspath $(BUILD)) PYTHONPATH=$(abspath tests) $(PYTHON) -B \
	    $(abspath tests/load/soak.py) $(SOAK_SECONDS)
