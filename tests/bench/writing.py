"""Imports, Standings and submissions."""

import statistics
import time

from figures import MIB, compare, duration, median_times, number, percent, report, serial_share
from figures import synced_append, volume, wall_time, watched
from harness.api import lines, new_token
from trial import another, leader_of_largest_group, serve

HEAP_MAX = 768e6


def measure_import(trial, rounds):
    def afresh():
        trial.start_afresh()
        return watched(*trial.command("import", trial.input))

    times, heaps = zip(*(afresh() for _ in range(rounds)))
    assert trial.log.json("checkpoint")["size"] == trial.size, "the template's editions are not distinct"
    report("H", trial.h, duration)
    trial.against_h("import, until signed", statistics.median(times), 7)
    report("its heap", max(heaps), volume, at_most=HEAP_MAX if trial.large else 400 * MIB, any_size=True)
    disk = sum(path.stat().st_blocks * 512 for path in trial.log.path.rglob("*"))
    compare("disk, against the input", disk, volume, trial.input.stat().st_size - trial.size, at_most=0.3)


def measure_serial(trial):
    if not trial.large:
        trial.start_afresh()
        report("serial share of an import's CPU", serial_share(*trial.command("import", trial.input)), percent, 0.12)


def measure_again(trial):
    [seconds] = median_times(trial.command("import", trial.input), rounds=trial.rounds)
    trial.against_h("import again", seconds, 7)


def measure_standings(trial):
    seconds, heap = watched(*trial.command("standings", "--policy", "ranking-v2"))
    report("first `standings` under ranking-v2", seconds, duration)
    report("heap of that", heap, volume, at_most=HEAP_MAX, any_size=True)
    leader, file = leader_of_largest_group(trial.log), trial.folder / "one.jsonl"

    def one_round():
        file.write_bytes(lines(another(leader, next(trial.numbers))))
        return wall_time(*trial.command("import", file)), wall_time(*trial.command("standings"))

    importing, ranking = map(statistics.median, zip(*(one_round() for _ in range(15))))
    name = "`standings` after one run in the largest group, against its import"
    compare(name, ranking, duration, importing, at_most=3, growth=2)


def measure_submissions(trial):
    headers = f"Authorization: Bearer {new_token(trial.log, 'bench', '--maintainer')}\r\n"

    def submit(server, connections, count, query=""):
        requests = ((f"POST /api/v1/entries{query}", headers, lines(run)) for run in trial.new_runs(count))
        return trial.load(server.url, connections, requests)

    def submit_when_idle(server):
        time.sleep(1.1)
        return submit(server, 1, 1, "?standings=1")["median"]

    sync = synced_append(trial.folder / "appended")
    trial.log("standings", "--policy", "ranking-v2", timeout=None)
    with serve(trial.log, "--standings") as server:
        ranked = statistics.median([submit_when_idle(server) for _ in range(6)][1:])
        ranking = submit(server, 256, 60_000)["rate"]
    before = trial.log.json("checkpoint")["size"]
    with serve(trial.log) as server:
        single, many = submit(server, 1, 1000)["median"], submit(server, 256, 60_000)["rate"]
    assert trial.log.json("checkpoint")["size"] == before + 61_000, "not all were signed"
    compare("one submission, against a sync", single, duration, sync, at_most=12)
    compare("one with its rank, likewise", ranked, duration, sync, at_most=20)
    report("submissions a second", many, number, at_least=13_000)
    compare("with `serve --standings`, against that", ranking, number, many, at_least=0.8)
