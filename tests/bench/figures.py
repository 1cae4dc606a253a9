"""Timing programs, and printing each figure beside its baseline and its target."""

import os
import re
import select
import statistics
import subprocess
import time
from pathlib import Path

MIB = 1 << 20
UNITS = (("s", 1), ("ms", 1e3), ("µs", 1e6), ("ns", 1e9))
VERDICTS = {True: "met", False: "MISSED", None: ""}


def wall_time(*argv):
    """Seconds from the start of a program to its end. It must succeed."""
    argv = [str(word) for word in argv]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawnp(argv[0], argv, os.environ, file_actions=quiet), 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"failed: {' '.join(argv)}")
    return seconds


def median_times(*commands, rounds=31):
    """The median time of each command. They take turns, so that noise falls on all alike."""
    times = [[wall_time(*command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def watched(*argv):
    """A program's seconds, its peak heap and its output. The heap is RssAnon, sampled every 10 ms:
    pages of the database are the kernel's cache, not the program's memory."""
    peak, start = 0, time.perf_counter()
    with subprocess.Popen([str(word) for word in argv], stdout=subprocess.PIPE) as process:
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], 0.01)[0]:
            found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, 1024 * int(found[1]) if found else 0)
        seconds = time.perf_counter() - start
        os.close(ended)
        output = process.stdout.read()
    if process.returncode:
        raise SystemExit(f"failed: {' '.join(process.args)}")
    return seconds, peak, output


def synced_append(path):
    """The median time of appending 4 kB to a file and syncing it."""
    times = []
    with open(path, "ab", buffering=0) as file:
        for _ in range(500):
            start = time.perf_counter()
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def duration(seconds):
    return next(f"{seconds * scale:.3g} {unit}" for unit, scale in UNITS if seconds * scale >= 0.9995)


def rate(count):
    return f"{count:,.0f}/s"


def volume(size):
    return f"{size / MIB:,.0f} MiB" if size >= 10 * MIB else f"{size / 1000:,.1f} kB"


def row(name, figure="", baseline="", ratio="", target="", verdict=""):
    print(f"{name:34}{figure:>12}{baseline:>26}{ratio:>8}{target:>14}  {verdict}".rstrip(), flush=True)


def heading(title):
    print()
    row(title, "figure", "baseline", "ratio", "target")


def report(name, value, show, at_most=None, at_least=None):
    """A figure whose target, if it has one, is in its own unit."""
    target, met = "", None
    if at_most:
        target, met = f"<= {show(at_most)}", value <= at_most
    if at_least:
        target, met = f">= {show(at_least)}", value >= at_least
    row(name, show(value), target=target, verdict=VERDICTS[met])


def compare(name, value, show, label, baseline, at_most=None):
    """A figure whose target, if it has one, is a multiple of its baseline."""
    ratio = value / baseline
    target, met = (f"<= {at_most}", ratio <= at_most) if at_most else ("", None)
    row(name, show(value), f"{label} {show(baseline)}", f"{ratio:.2f}", target, VERDICTS[met])
