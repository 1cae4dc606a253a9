"""standings, and the standing in a citation."""

import json
import random

import pytest
from harness import Log, benchlog_verify, fiction, reference, signing
from harness.reference import digest, hash_of
from harness.tiles import write_tiles


def rows_root(rows):
    return reference.root(sorted(rows, key=lambda row: row["digest"]))


def cited_row(log, ref, *flags):
    result = log("cite", ref, *flags)
    benchlog_verify("--trust", log.trust, "-", input=result.stdout)
    return result.json["standing"]["row"]


def test_the_export_gives_the_published_vector(log, export, data):
    lines = (data / "expected/standings.txt").read_text().splitlines()
    log("import", export)
    result = log.json("standings")
    assert (result["added"], result["index"], result["root"]) == (1, 19765, lines[4])
    assert reference.canonical(log.json("show", "@19765")["manifest"]).decode() == lines[1]
    for position, line in enumerate(line for line in lines if line.startswith('{"digest"')):
        row = json.loads(line)
        citation = log("cite", row["digest"])
        assert citation.json["standing"]["row"] == row and len(citation.stdout) < 20_000
        assert citation.json["standing"]["rowIndex"] == position or "rank" not in row


def test_rows_follow_the_policy_whatever_happened_to_the_runs(log):
    generator = random.Random(5)
    workloads = [fiction.workload(rows) for rows in (1, 2, 3)]
    runs = [
        fiction.run(
            generator.randrange(1, 9),
            name=f"r{second}",
            workload=generator.choice(workloads),
            status=generator.choice(["passed"] * 4 + ["timeout"]),
            observedAt=f"2026-03-01T00:00:{second:02}Z",
        )
        for second in range(40)
    ]
    log.add(*fiction.parts(), *runs, *({**run, "metadata": {"name": "again"}} for run in runs[:9]))
    states = {0: "retracted", 1: "superseded", 2: "retracted"}
    log("retract", "r0", "--reason", "x")
    log("supersede", "r1", "--by", "r9", "--reason", "x")
    log("retract", "r2", "--reason", "x")
    log("supersede", "r2", "--by", "r9", "--reason", "x")

    def group(run):
        parts = {role: run["spec"][f"{role}Digest"] for role in ("workload", "protocol", "environment")}
        return hash_of({**parts, "metric": "latency:median:ns"})

    def value(run):
        return run["spec"]["timing"]["latencyNs"]["median"]

    ranked = [r for n, r in enumerate(runs) if n not in states and r["spec"]["status"] == "passed"]
    rows = []
    for n, run in enumerate(runs):
        rows.append({"digest": digest(run), "index": 5 + n, "state": states.get(n, "active")})
        if run in ranked:
            values = [value(other) for other in ranked if group(other) == group(run)]
            rank = sorted(set(values)).index(value(run)) + 1
            rows[-1] |= {"group": group(run), "value": value(run), "rank": rank, "of": len(values)}
    result = log.json("standings")
    assert (result["count"], result["rowsRoot"]) == (40, rows_root(rows))
    assert cited_row(log, "r1") == rows[1] and cited_row(log, "@48") == rows[3]


def test_nothing_is_appended_until_a_row_changes(log):
    assert (log.json("standings")["added"], log.json("standings")["size"]) == (0, 0)
    log.add(*fiction.parts(), fiction.run(1), fiction.run(2))
    assert "added as @7" in log("standings").out
    assert "unchanged since @7" in log("standings").out
    log.add(fiction.operation("other"), {**fiction.run(1), "metadata": {"name": "again"}})
    log("attest", "run-1", "--type", "issue", "--author", "a", "--note", "n")
    assert (log.json("standings")["added"], log.json("standings")["size"]) == (0, 11)
    log("retract", "run-1", "--reason", "wrong")
    assert "added as @12" in log("import", "--standings", "-", input=json.dumps(fiction.run(2))).out


@pytest.mark.parametrize("count", [1, 512, 513, 1030])
def test_the_first_and_last_rows_of_every_chunk_can_be_proved(log, count):
    runs = sorted(map(fiction.run, range(1, count + 1)), key=digest)
    log.add(*fiction.parts(), *runs, flags=["--standings"])
    for position in {0, 511, 512, 1023, 1024, count - 1} & set(range(count)):
        run = runs[position]
        row = cited_row(log, digest(run))
        assert (row["rank"], row["of"]) == (run["spec"]["timing"]["latencyNs"]["median"], count)


def test_cite_warns_exactly_when_the_runs_row_has_changed(log):
    elsewhere = fiction.workload(7)
    log.add(*fiction.parts(), fiction.run(2), fiction.run(3), flags=["--standings"])
    log.add(fiction.run(4, workload=elsewhere), fiction.run(5, status="timeout"))
    log("retract", "run-4", "--reason", "wrong")
    assert not log("cite", "run-2").err
    assert "no Standings entry covers" in log("cite", "run-5").err
    log.add(fiction.run(1))
    warning = log("cite", "run-2").err
    assert "says rank 1 of 2 in this log at size 7, but" in warning
    assert "now has rank 2 of 3 in this log at size 12" in warning
    log("standings")
    assert not log("cite", "run-2").err


def test_the_past_is_cited_with_the_standings_of_its_time(log):
    log.add(*fiction.parts(), fiction.run(2), flags=["--standings"])
    log.add(fiction.run(1), flags=["--standings"])
    assert cited_row(log, "run-2")["rank"] == 2
    assert cited_row(log, "run-2", "--at", 8)["rank"] == 1
    assert "standing" not in log("cite", "run-2", "--at", 6).json


@pytest.mark.parametrize("rank, status", [(2, 0), (1, 1)])
def test_a_copy_cites_only_a_standing_that_its_entries_bear_out(rank, status):
    fast, slow = fiction.run(1), fiction.run(2)
    ledger = signing.Ledger(signing.Key("example.org/tiles"), *fiction.parts(), fast, slow)
    ledger.add_standings([signing.row(fast, 5, 1, 2), signing.row(slow, 6, rank, 2)])
    tiles = write_tiles("tiles", ledger)
    result = Log(tiles)("cite", "run-2", "--trust", ledger.key.vkey, status=status)
    if status:
        assert "benchlog audit" in result.err and not result.out
    else:
        assert result.json["standing"] == ledger.standing(slow)
