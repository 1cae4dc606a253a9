"""The auditor and the monitor on ranking-v2 Standings, and the monitor on first places."""

import json
import random
from pathlib import Path

import pytest
from harness import benchlog, fiction, ranking
from harness.reference import digest
from harness.reports import Published, codes, lines
from harness.signing import Key, Ledger, correction, own_manifest
from harness.tiles import write_tiles

KEY = Key("example.org/runs")
PARTS = fiction.parts()


def add_standings(ledger, policy=ranking.V2, forge=None):
    rows, size = ranking.rows(ledger.entries, policy), len(ledger.entries)
    if forge:
        next(row for row in rows if "rank" in row)[forge] += 1
    spec = {"policy": policy, "size": size, "count": len(rows), "root": ranking.root(rows)}
    return ledger.add(own_manifest("Standings", f"standings-{size}", spec))


def history(false_round=None, forge="rank"):
    """Two rounds under ranking-v1 and four under ranking-v2. Gives the index of each Standings too."""
    ledger, indexes = Ledger(KEY, *PARTS), []
    runs = [fiction.run(ns) for ns in random.Random(1).sample(range(1000, 9000), 18)]
    for number in range(6):
        ledger.add(*runs[3 * number:3 * number + 3], correction(runs[number]))
        indexes.append(len(ledger.entries))
        add_standings(ledger, ranking.V2 if number > 1 else "ranking-v1", number == false_round and forge)
    return ledger, indexes


def look(ledger, *flags, status=0):
    follow = ("--log", "copy", "--trust", KEY.vkey, "--follow", "--once")
    told = benchlog("mirror", write_tiles("site", ledger), *follow, *flags, status=status)
    return [json.loads(line) for line in told.out.splitlines()]


def test_true_standings_of_both_policies_pass():
    ledger, _ = history()
    report = Published("tiles", ledger).json("audit", "--strict")
    assert any(line["message"].startswith("6 recomputed") for line in report["checks"])
    assert "standings" not in codes(report, "unchecked") and "policy" not in codes(report, "unchecked")
    assert "fault" not in {event["event"] for event in look(ledger)}


@pytest.mark.parametrize("forge", ["rank", "of", "position", "tied", "value"])
def test_no_since_hides_a_false_v2_entry(forge):
    ledger, indexes = history(3, forge)
    Path("last").write_text(ledger.head())
    report = Published("tiles", ledger).json("audit", "--since", "last", status=1)
    assert lines(report, "faults") == [("standings", indexes[3])]


@pytest.mark.parametrize("false_round", range(6))
def test_the_monitor_refuses_false_standings_as_they_arrive(false_round):
    ledger, indexes = history(false_round)
    look(Ledger(KEY, *ledger.entries[:indexes[false_round] - 1]))
    faults = [event for event in look(ledger, "--filter", "name=none", status=1) if event["event"] == "fault"]
    assert [(fault["code"], fault["index"]) for fault in faults] == [("standings", indexes[false_round])]


def overtaken(ledger, *flags):
    told = look(ledger, "--overtaken", *flags)
    return [(event["digest"], event["by"], event["rank"]) for event in told if event["event"] == "overtaken"]


def test_a_project_is_told_when_a_rival_takes_its_record():
    rival = fiction.implementation("gannet")
    mine, slower = fiction.run(8000, name="mine"), fiction.run(9000, implementation=rival)
    tie, faster = (fiction.run(ns, implementation=rival) for ns in (8000, 7000))
    ledger, watch = Ledger(KEY, *PARTS, rival, mine, slower, tie), ("--filter", "name=mine")
    assert overtaken(ledger, *watch) == []
    assert overtaken(ledger.add(faster, fiction.run(10)), *watch) == [(digest(mine), digest(faster), 2)]
    assert "overtaken" not in {event["event"] for event in look(ledger.add(fiction.run(5)))}


def test_a_filter_on_rank_watches_the_run_that_had_it():
    first, faster = fiction.run(8000), fiction.run(7000)
    assert overtaken(Ledger(KEY, *PARTS, first), "--filter", "rank=1") == []
    assert overtaken(Ledger(KEY, *PARTS, first, faster), "--filter", "rank=1") == [(digest(first), digest(faster), 2)]


@pytest.mark.parametrize("seed", range(3))
def test_the_events_are_those_of_ranking_after_every_entry(seed):
    chance, ledger, runs, expected, leaders = random.Random(seed), Ledger(KEY, *PARTS), [], [], set()
    for step in range(40):
        ns = 9000 - 20 * step + 100 * chance.randrange(8)
        interval = chance.choice([None, [ns - 60, ns + 60]])
        run = fiction.run(ns, name=f"r{step}", interval=interval, observedAt=f"2026-03-01T00:00:{step:02}Z")
        entry = correction(runs.pop(chance.randrange(len(runs)))) if runs and chance.random() < 0.3 else run
        runs += [run] * (entry is run)
        ranks = {row["digest"]: row.get("rank") for row in ranking.rows(ledger.add(entry).entries)}
        if entry is run:
            expected += [(loser, digest(run), ranks[loser]) for loser in leaders if ranks[loser] != 1]
        leaders = {name for name, rank in ranks.items() if rank == 1}
    assert expected and sorted(overtaken(ledger)) == sorted(expected)
