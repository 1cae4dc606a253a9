"""Measures benchlog on generated logs. H is the time that `openssl dgst -sha256` takes over the
same input, from the page cache. Targets are set for a million entries on two cores."""

import argparse
import itertools
import json
import os
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from figures import MIB, compare, duration, heading, median_times, rate, report, synced_append
from figures import volume, wall_time, watched
from harness import BENCHLOG, BUILD, EXAMPLES, ROOT, VERIFY, Log, Process, benchlog, fiction, run
from harness.hosts import Nginx
from harness.site import lines

PROGRAMS = BUILD / "tests" / "bench"
SIZES = (20_000, 1_000_000, 10_000_000)
GROUP_SIZE = 100_000
TILE_READS = [
    ("hash tile", 0, 40_000, ""),
    ("bundle, plain", "entries", 6000, ""),
    ("bundle, zstd", "entries", 6000, "Accept-Encoding: zstd\r\n"),
]


class Trial:
    """A generated input, and the log that it is imported into."""

    def __init__(self, folder, size, template):
        self.folder, self.size, self.input = folder, size, folder / "input.jsonl"
        with open(self.input, "wb") as file:
            run(PROGRAMS / "generate", size, 1, template, stdout=file, timeout=None)
            os.fsync(file.fileno())
        self.log, self.rounds = None, 3 if size <= 1_000_000 else 1
        self.h = min(wall_time("openssl", "dgst", "-sha256", self.input) for _ in range(3))
        self.costs = {}
        with open(self.input) as file:
            self.runs = [line for line in itertools.islice(file, 20_000) if '"BenchmarkRun"' in line]

    def command(self, *arguments):
        return (BENCHLOG, "--log", self.log.path, *arguments)

    def against_h(self, name, seconds, at_most):
        self.costs[name] = seconds / self.size
        compare(name, seconds, duration, "H", self.h, at_most)

    def load(self, url, connections, requests):
        """`requests` are (method and path, further headers, body)."""
        with open(self.folder / "requests", "wb") as file:
            for start, headers, body in requests:
                head = f"{start} HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: {len(body)}"
                file.write(head.encode() + b"\r\n\r\n" + body + b"\0")
            file.flush()
            os.fsync(file.fileno())
        return run(PROGRAMS / "load", url.rpartition(":")[2], connections, file.name, timeout=None).json

    def serve(self):
        return Process(*self.command("serve", "--listen", "127.0.0.1:0"))


def import_afresh(trial):
    shutil.rmtree(trial.folder / "home", ignore_errors=True)
    (trial.folder / "home").mkdir()
    trial.log = Log.create(trial.folder / "home" / "log")
    seconds, heap, output = watched(*trial.command("import", "--json", trial.input))
    assert json.loads(output)["added"] == trial.size, "the template's editions are not distinct"
    return seconds, heap


def measure_import(trial):
    times, heaps = zip(*(import_afresh(trial) for _ in range(trial.rounds)))
    seconds, heap = statistics.median(times), max(heaps)
    trial.against_h("import, until signed", seconds, 10)
    report("heap during import", heap, volume, at_most=400 * MIB if trial.size <= 10**6 else 768e6)
    disk = sum(path.stat().st_blocks * 512 for path in trial.log.path.rglob("*"))
    compare("disk", disk, volume, "entries", trial.input.stat().st_size - trial.size, 0.3)


def measure_again(trial):
    [seconds] = median_times(trial.command("import", trial.input), rounds=trial.rounds)
    trial.against_h("import again, all duplicates", seconds, 7)


def measure_audit(trial):
    quick, full = median_times(trial.command("audit", "--quick"), trial.command("audit"), rounds=trial.rounds)
    trial.against_h("audit --quick", quick, 1.3)
    trial.against_h("audit", full, 8)


def measure_proofs(trial):
    proofs = run(PROGRAMS / "proofs", trial.log.path, 200_000).json
    report("inclusion proofs, one thread", proofs, rate, at_least=70_000)


def measure_queries(trial):
    seconds, heap, _ = watched(*trial.command("standings"))
    report("standings", seconds, duration)
    report("heap during standings", heap, volume, at_most=768e6)
    ref = benchlog("digest", "-", input=trial.runs[len(trial.runs) // 2]).out.split()[0]
    citation = trial.folder / "citation.json"
    citation.write_bytes(trial.log("cite", ref).stdout)
    report("citation, with its standing", citation.stat().st_size, volume, at_most=20_000)
    targets = {"cite": 3, "show": None, "rank": None}
    start, *times = median_times((BENCHLOG, "--version"), *(trial.command(name, ref) for name in targets))
    for name, seconds in zip(targets, times):
        compare(name, seconds, duration, "--version", start, targets[name])
    start, seconds = median_times((VERIFY, "--version"), (VERIFY, "--trust", trial.log.trust, citation))
    compare("benchlog-verify", seconds, duration, "--version", start, 3)


def tile_path(level, number):
    *high, low = f"{number:,}".split(",")
    return "/".join([f"/tile/{level}", *(f"x{int(part):03}" for part in high), f"{int(low):03}"])


def measure_tiles(trial):
    """nginx has one process and no access log, and never compresses; benchlog runs as shipped."""
    published = trial.folder / "published"
    report("publish to a folder", wall_time(*trial.command("publish", published)), duration)
    os.sync()
    choose = random.Random(1)
    nginx = Nginx(trial.folder / "nginx", f"root {published}; sendfile on; tcp_nopush on;")
    with nginx, trial.serve() as ours:
        for name, level, count, headers in TILE_READS:
            paths = [tile_path(level, choose.randrange(trial.size // 256)) for _ in range(count)]
            requests = [(f"GET {path}", headers, b"") for path in paths]
            own, other = (1 / trial.load(url, 16, requests)["rate"] for url in (ours.url, nginx.address))
            compare(f"{name}, 16 connections", own, duration, "nginx", other, 2)


def measure_submissions(trial):
    token = trial.log("token", "add", "bench", "--maintainer").out.strip()
    numbers = itertools.count()

    def requests(count):
        """New runs of the log's own groups, one to a request."""
        for number in itertools.islice(numbers, count):
            body = json.loads(trial.runs[number % len(trial.runs)])
            body["metadata"]["name"] = f"submitted-{number}"
            body["spec"]["observedAt"] = f"2026-09-01T00:00:00.{number:06}Z"
            yield "POST /api/v1/entries", f"Authorization: Bearer {token}\r\n", lines(body).encode()

    before = trial.log.json("checkpoint")["size"]
    with trial.serve() as server:
        sync = synced_append(trial.folder / "appended")
        single = trial.load(server.url, 1, requests(1000))["median"]
        compare("one submission, signed, median", single, duration, "4 kB fdatasync", sync, 12)
        many = trial.load(server.url, 256, requests(60_000))["rate"]
        report("submissions, 256 connections", many, rate, at_least=13_000)
    assert trial.log.json("checkpoint")["size"] == before + next(numbers), "not all were signed"


def measure_group(trial):
    choose, line = random.Random(1), lines(fiction.run(123456789, name="run-N"))
    with open(trial.folder / "group.jsonl", "w") as file:
        file.write(lines(*fiction.parts()))
        for number, value in enumerate(choose.sample(range(10**4, 10**7), GROUP_SIZE)):
            file.write(line.replace("123456789", str(value)).replace("run-N", f"member-{number}"))
    trial.log("import", "--standings", file.name)
    names = ("show", "rank", "cite")
    for name, seconds in zip(names, median_times(*(trial.command(n, "member-7") for n in names), rounds=3)):
        report(f"{name} in a group of {GROUP_SIZE:,}", seconds, duration)


# Those that append come last.
PARTS = {
    "again": measure_again,
    "audit": measure_audit,
    "proofs": measure_proofs,
    "queries": measure_queries,
    "tiles": measure_tiles,
    "submissions": measure_submissions,
    "group": measure_group,
}


def find_template(folder):
    """The real catalog if it is at hand, else the fictional one."""
    for export in (ROOT.parent / "shared/data/catalog").glob("catalog-2026-08-16-*"):
        return export
    print("The real catalog is not at hand. These logs repeat the small fictional one instead.")
    (folder / "template").write_bytes(benchlog("canon", EXAMPLES / "catalog").stdout)
    return folder / "template"


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--folder", required=True)
    arguments.add_argument("--size", type=int, action="append")
    arguments.add_argument("--part", choices=["import", *PARTS], action="append")
    options = arguments.parse_args()
    print(__doc__, f"Cores here: {len(os.sched_getaffinity(0))}.")
    costs = {}
    for size in options.size or SIZES:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=options.folder) as name:
            folder = Path(name).resolve()
            trial = Trial(folder, size, find_template(folder))
            heading(f"{size:,} entries")
            measure_import(trial)
            for part, measure in PARTS.items():
                if part in (options.part or PARTS):
                    measure(trial)
            costs[size] = trial.costs
    for smaller, larger in itertools.pairwise(sorted(costs)):
        heading(f"an entry's cost at {larger:,}")
        for name, cost in costs[larger].items():
            limit = 1.7 if smaller >= 10**6 else None
            compare(name, cost, duration, f"at {smaller:,}", costs[smaller][name], limit)


if __name__ == "__main__":
    main()
