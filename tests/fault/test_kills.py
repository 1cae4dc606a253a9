"""Random kills among concurrent writers, and a disk that fills."""

import http.client
import json
import random
import signal
import threading
import time
from pathlib import Path

import pytest
from harness import BENCHLOG, Process, benchlog_verify, fiction, reference
from harness.api import Api, new_token
from harness.faults import injected

pytestmark = [pytest.mark.plain, pytest.mark.torture]
BATCH = 3


class Campaign:
    """Each batch is BATCH runs that must be in the log together or not at all."""

    def __init__(self, log):
        self.log, self.token = log, new_token(log, "ci", "--maintainer")
        self.numbers = iter(range(BATCH, 1 << 40, BATCH))
        self.offered, self.acknowledged, self.heads, self.refusals = [], {}, set(), []
        self.server, self.url, self.over = None, None, False

    def batch(self):
        first = next(self.numbers)
        self.offered.append(first)
        return first, [fiction.run(first + n) for n in range(BATCH)]

    def hear(self, first, reply):
        self.acknowledged[first] = [entry["index"] for entry in reply["entries"]]
        self.heads.add(reply["checkpoint"])

    def start_server(self):
        flags = ("--listen", "127.0.0.1:0", "--standings")
        self.server = Process(BENCHLOG, "serve", "--log", self.log.path, *flags)
        self.url = self.server.url

    def submit_on(self):
        while not self.over:
            first, runs = self.batch()
            try:
                reply = Api(self.url, self.token).submit(*runs, status=None)
            except (OSError, http.client.HTTPException):
                time.sleep(0.005)
                continue
            if reply.status == 200:
                self.hear(first, reply.json)
            else:
                self.refusals.append(reply.text)

    def start_import(self, name):
        first, runs = self.batch()
        Path(name).write_text(json.dumps(runs))
        flags = ["--standings"] if first % 2 else []
        return first, Process(BENCHLOG, "import", "--log", self.log.path, "--json", name, *flags)

    def round(self, chance):
        """Returns how many running processes it killed."""
        importers = [self.start_import(name) for name in ("a.json", "b.json")]
        time.sleep(chance.random() ** 2 * 0.06)  # the moment of the kill
        kills = 0
        if chance.random() < 0.4:
            self.url = "http://127.0.0.1:0"  # nobody submits to a port that was given up
            kills += self.server.kill().status == -signal.SIGKILL
            self.start_server()
        for first, importer in importers:
            result = importer.kill() if chance.random() < 0.6 else importer.wait()
            kills += result.status == -signal.SIGKILL
            if result.status == 0:
                self.hear(first, result.json)
        return kills


def entries_of(log):
    size = log.json("publish", "site")["size"]
    for first in range(0, size, 256):
        suffix = f".p/{size - first}" if size - first < 256 else ""
        rest = memoryview(Path(f"site/tile/entries/{first // 256:03}{suffix}").read_bytes())
        while rest:
            end = 2 + int.from_bytes(rest[:2], "big")
            yield bytes(rest[2:end])
            rest = rest[end:]


def test_random_kills_lose_nothing_acknowledged_and_never_fork(log, length):
    log.add(*fiction.parts(), fiction.run(1 << 41))
    log("standings", "--policy", "ranking-v2")
    campaign, chance, kills = Campaign(log), random.Random(7), 0
    campaign.start_server()
    clients = [threading.Thread(target=campaign.submit_on) for _ in range(2)]
    for client in clients:
        client.start()
    try:
        while kills < length(25, 1000):
            kills += campaign.round(chance)
    finally:
        campaign.over = True
        for client in clients:
            client.join()
        campaign.server.kill()

    assert not campaign.refusals
    signed = log.json("checkpoint")["size"]
    assert max(max(indexes) for indexes in campaign.acknowledged.values()) < signed
    log("sign")
    log("audit", "--trust", log.trust, "--all-standings")
    entries = list(entries_of(log))
    index_of = {entry: index for index, entry in enumerate(entries)}
    assert len(index_of) == len(entries)
    for first in campaign.offered:
        found = [index_of.get(reference.canonical(fiction.run(first + n))) for n in range(BATCH)]
        assert found.count(None) in (0, BATCH) and campaign.acknowledged.get(first, found) == found

    roots = list(reference.prefix_roots(map(reference.leaf_hash, entries)))
    for head in campaign.heads:
        _, size, root = head.split("\n")[:3]
        assert roots[int(size)] == root
    Path("proof").write_text(log("prove", f"@{signed - 1}").out)
    benchlog_verify("--trust", log.trust, "proof")
    print(f"{kills} kills, {len(campaign.acknowledged)} batches acknowledged, {len(campaign.heads)} heads")


@pytest.mark.parametrize("count", [1, 3000])
def test_a_full_disk_is_named_and_the_log_works_once_there_is_room(log, serve, tmp_path, count):
    parts, runs = fiction.parts(), [fiction.run(ns) for ns in range(count + 1)]
    log.add(*parts)
    full = tmp_path / "full"
    env = injected(tmp_path, full=full)
    api = Api(serve(log, env=env).url, new_token(log))
    full.touch()
    error = log.add(*runs[:-1], env=env, status=3)["error"]
    assert "No space left on device" in error["message"]
    assert api.submit(*runs, status=None).status in (500, 503)
    assert api.size() == len(parts)
    full.unlink()
    assert api.submit(*runs).json["root"] == reference.root(parts + runs)
    log("audit")
