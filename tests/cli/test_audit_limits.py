"""Short of memory, an audit cannot tell. It never blames the log."""

import resource
from pathlib import Path

import pytest
from harness import fiction
from harness.reference import canonical

ENTRIES = [*fiction.parts(), *(fiction.run(ns) for ns in range(1, 1100))]


def audit_within(log, kind, limit, *flags):
    """The code of its error, or None if it passed."""
    def confine():
        resource.setrlimit(kind, (limit, limit))

    result = log("--json", "audit", *flags, status=(0, 3, 127), preexec_fn=confine)
    if result.status == 127:  # the loader's
        return "unloaded"
    assert not result.json.get("faults") and bool(result.err) == bool(result.status), result
    return result.json["error"]["code"] if result.status else None


@pytest.mark.plain
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_no_limit_on_memory_makes_a_sound_log_faulty(log, kind):
    log.add(*ENTRIES, flags=["--standings"])
    Path("export").write_bytes(b"\n".join(map(canonical, ENTRIES)))
    limits = [int(1.3**step) << 20 for step in range(4, 34)]
    outcomes = {audit_within(log, kind, limit, "--against", "export") for limit in limits}
    assert {"memory", None} <= outcomes
