import pytest


@pytest.fixture
def thorough(request):
    """Whether a campaign runs at its full length, as under `make torture`."""
    return request.config.getoption("slow")
