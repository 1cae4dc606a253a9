"""soak.py [SECONDS]: mixed load at 256 connections, by default for ten minutes.

It fails on any error but back-pressure, on growth in memory or descriptors, and unless the log
passes an audit afterwards. Imports run beside the server, and some clients stall or vanish."""

import os
import re
import statistics
import sys
import tempfile
import time

from traffic import SUBMISSIONS, Load, Served

from harness import fiction, wait_until
from harness.api import Api

CONNECTIONS = 256
GROWTH_MIB = 48  # the cache of tiles may still be filling, up to 32 MiB


def steps(run):
    """A quarter are submissions."""
    for i, submission in enumerate(SUBMISSIONS):
        record = f"/api/v1/records/@{i}"
        files = ["/checkpoint", f"/tile/0/{i % 7:03}", f"/tile/entries/{i % 7:03}.p/{i % 255 + 1}"]
        answers = [record, f"{record}/proof", f"{record}/citation", "/api/v1/records?limit=5"]
        others = ["/", f"/records/{run}", f"/api/v1/records/{run}/group?limit=5", "/metrics"]
        yield submission
        yield from (f"GET {paths[i % len(paths)]}" for paths in (files, answers, others))


def heap_mib(process):
    """Without the log's own pages, which are mapped and grow with it."""
    with open(f"/proc/{process.pid}/status") as status:
        return int(re.search(r"RssAnon:\s*(\d+)", status.read())[1]) / 1024


def descriptors(process):
    return len(os.listdir(f"/proc/{process.pid}/fd"))


def main(folder, seconds=600):
    with Served(f"{folder}/log", "--quiet", "--timeout", "5s") as server:
        api = Api(server.url, server.token)
        idle = descriptors(server)
        run = api.submit(fiction.run()).json["entries"][0]["digest"]
        heap, stalled = [], []
        with Load(server.url, steps(run), CONNECTIONS, seconds, server.token, True) as load:
            while load.so_far().status is None:
                heap.append(heap_mib(server))
                server.log.add(fiction.protocol(f"beside-{len(heap)}"))
                api.begin_submission(fiction.protocol(f"vanished-{len(heap)}")).close()
                stalled = [*stalled[-20:], api.open(api.head_of_submission("Content-Length: 9"))]
                time.sleep(0.5)
            figures = load.figures()
        wait_until(lambda: descriptors(server) <= idle, "the descriptors to be closed")
        server.stop(0)

    quarter = max(len(heap) // 4, 1)
    early, late = statistics.median(heap[quarter : 2 * quarter]), statistics.median(heap[-quarter:])
    size = server.log.json("audit", timeout=3600)["size"]
    print(f"{figures}\nheap {early:.0f} MiB early and {late:.0f} MiB late; {size:,} entries audited")
    assert figures["errors"] == 0 and figures["requests"] > figures["pressed"]
    assert late < early + GROWTH_MIB


with tempfile.TemporaryDirectory() as scratch:
    main(scratch, *sys.argv[1:])
