"""What an import says of the records that it logged."""

import pytest
from harness import benchlog, fiction
from harness.api import lines, new_token

PARTS = len(fiction.parts())


@pytest.fixture(params=["folder", "url"])
def importer(request, log, serve):
    """importer(*documents, flags=()) imports into a log that holds a run's parts."""
    log.add(*fiction.parts())
    where, environment = ("--log", log.path), {}
    if request.param == "url":
        where = ("--log", serve(log).url, "--trust", log.trust)
        environment = {"BENCHLOG_TOKEN": new_token(log)}

    def run(*documents, flags=(), **options):
        return benchlog(*where, "import", *flags, "-", input=lines(*documents), env=environment, **options)

    return run


def test_a_relabel_is_called_one(importer):
    first = importer(fiction.run(name="original"), flags=["--json"]).json
    assert "relabelOf" not in first["entries"][0]
    assert f"a relabel of @{PARTS}" in importer(fiction.run(name="mine")).out
    again = importer(fiction.run(name="mine"), flags=["--json"]).json
    assert (again["entries"][0]["added"], again["entries"][0]["relabelOf"]) == (False, PARTS)
