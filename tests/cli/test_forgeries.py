"""benchlog-verify against honest files, forged ones, and the files of a log that signs lies."""

from pathlib import Path

import pytest
from harness import benchlog_verify, forgeries


@pytest.mark.parametrize("case", forgeries.cases(), ids=lambda case: case.name)
def test_verdict_is_the_one_that_the_file_deserves(case):
    Path("file").write_bytes(case.file)
    Path("trust").write_text(case.trust)
    rank = ("--expect-rank", case.expect_rank) if case.expect_rank else ()
    result = benchlog_verify("--json", "--trust", "trust", *rank, "file", status=int(bool(case.code)))
    report, facts = result.json, result.json["files"][0]

    assert [fault["code"] for fault in report["faults"]] == ([case.code] if case.code else [])
    assert report["ok"] == facts["ok"] == (case.code is None)
    shown = facts.get("state"), facts.get("rank"), facts.get("witnessed")
    assert shown == (case.state, case.rank, case.witnessed)
    assert case.says in result.out and case.both_say in result.out
    assert not case.neither_says or case.neither_says not in result.out
    if not case.code:
        assert tuple(finding["code"] for finding in report["findings"]) == case.findings
