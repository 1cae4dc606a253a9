"""What one page or API answer about a run costs, whatever others have added to it."""

import os
import re
import statistics
import sys
import time
from pathlib import Path

from figures import MIB, duration, report, volume
from harness import Log, fiction, signing
from harness.api import Api
from harness.reference import digest
from harness.tiles import filler
from reading import write_group
from trial import serve

RUN = fiction.run(1000)
PAGES = ("/records/{}", "/groups/{}", "/history/{}", "/compare/{}", "/badges/{}.svg")
ANSWERS = ("", "/citation", "/proof", "/group", "/comparison", "/history")
PATHS = (*PAGES, *("/api/v1/records/{}" + answer for answer in ANSWERS), f"/records/{digest(fiction.workload())}")


def heavy(manifest, name):
    """As large as an entry may be, and as slow to parse."""
    return {**manifest, "metadata": {"name": name, "authors": [{}] * 21_000}}


def wordy(manifest):
    """With as many words to search as an entry may have."""
    authors = [{"name": os.urandom(48).hex()} for _ in range(580)]
    return {**manifest, "metadata": {**manifest["metadata"], "authors": authors}}


def note(number):
    spec = {"subjectDigest": digest(RUN), "type": "issue", "author": "ada", "attestedAt": "2026-03-01T00:00Z"}
    return signing.own_manifest("Attestation", "note", {**spec, "note": str(number)})


def attach(log):
    beaten = [fiction.run(2000 + n) for n in range(2000)]
    log.add(*fiction.parts(), RUN, *beaten)
    log.add(*(heavy(RUN, f"relabel-{n}") for n in range(200)))
    log.add(*(heavy(fiction.run(1 + n), f"rival-{n}") for n in range(200)))
    log.add(*(heavy(note(n), "note") for n in range(500)), *map(note, range(500, 10_500)))
    log.add(*(signing.correction(run, RUN) for run in beaten), flags=["--maintainer"])
    log.add(*filler(0, -log.json("checkpoint")["size"] % 512))
    log.add(*(wordy(note(-n)) for n in range(1, 500)))  # the search index has yet to pack these


def crowd(log):
    log("import", write_group(log.path.with_name("group.jsonl"), 9999))
    log.add(RUN)


def cost(log, path):
    """A fresh server's CPU time for one answer, and how far its peak memory rises."""
    with serve(log) as server:
        api, status = Api(server.url), Path(f"/proc/{server.pid}/status")
        clock = ~server.pid << 3 | 2  # clock_getcpuclockid

        def peak():
            return 1024 * int(re.search(r"VmHWM:\s+(\d+)", status.read_text())[1])

        def ask():
            start = time.clock_gettime(clock)
            api.get(path)
            return time.clock_gettime(clock) - start

        before = peak()
        first, risen = ask(), peak() - before
        return statistics.median([first, ask(), ask()]), risen


def measure_attachments(folder):
    for name, fill in (("under heavy attachments", attach), ("in a group of 10,000", crowd)):
        log = Log.create(folder / fill.__name__)
        fill(log)
        log("standings", "--policy", "ranking-v2")
        costs = [cost(log, path.format(digest(RUN))) for path in PATHS]
        for path, (seconds, memory) in zip(PATHS, costs):
            print(f"    {path:40.40}{duration(seconds):>10}{volume(memory):>14}", file=sys.stderr)
        times, memories = zip(*costs)
        report(f"CPU of the costliest page or API answer {name}", max(times), duration, at_most=0.1)
        report(f"memory of the costliest {name}", max(memories), volume, at_most=50 * MIB)
