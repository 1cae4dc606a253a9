import os

import pytest


@pytest.fixture
def length(request):
    """length(quick, full) is how many cases a campaign runs: `quick` in `make test`, and
    TORTURE_PERCENT of `full` in `make torture`."""
    percent = int(os.environ.get("TORTURE_PERCENT", 100)) if request.config.getoption("slow") else 0
    return lambda quick, full: max(quick, full * percent // 100)
