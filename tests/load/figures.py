"""figures.py [SECONDS [LOG]]: the server's speed, each figure beside its baseline.

LOG is a log to measure with, which gains entries; by default an empty one."""

import os
import statistics
import sys
import tempfile
import time

from traffic import SUBMISSIONS, Load, Served

from harness.api import Api
from harness.hosts import Nginx


def cpu_seconds(process):
    with open(f"/proc/{process.pid}/stat") as stat:
        return sum(map(int, stat.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def measure(label, server, url, steps, connections, seconds, token=""):
    before = cpu_seconds(server)
    figures = Load(url, steps, connections, seconds, token).figures()
    assert figures["errors"] == 0, figures
    cost = (cpu_seconds(server) - before) / figures["requests"] * 1e6
    print(
        f"{label:32}{figures['rate']:8,.0f} a second, median {figures['median_ms']:6.2f} ms, "
        f"{cost:6.1f} us of the server's CPU each"
    )


def append_ms(path):
    times = []
    with open(path, "ab", buffering=0) as file:
        for _ in range(200):
            start = time.perf_counter()
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def main(folder, seconds=5, log=None):
    with Served(log or f"{folder}/log") as server:
        print(f"a 4 kB append and fdatasync: {append_ms(f'{folder}/appended'):.2f} ms")
        for connections in (1, 256):
            label = f"submissions, {connections} at a time"
            measure(label, server, server.url, SUBMISSIONS, connections, seconds, server.token)

        server.log("publish", f"{folder}/site")
        tiles = min(Api(server.url).size() // 256, 200)
        with Nginx(f"{folder}/nginx", f"root {folder}/site; sendfile on;") as nginx:
            for level in ("0", "entries"):
                steps = [f"GET /tile/{level}/{index:03}" for index in range(tiles)]
                measure(f"tile/{level}", server, server.url, steps, 64, seconds)
                measure(f"tile/{level}, nginx", nginx, nginx.address, steps, 64, seconds)


with tempfile.TemporaryDirectory() as scratch:
    main(scratch, *sys.argv[1:])
