"""Load for `benchlog serve`, from wrk."""

import json
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).parents[1]))

from harness import BENCHLOG, Log, Process, fiction, reference
from harness.api import new_token

WORKLOADS = [fiction.workload(rows) for rows in range(1, 2001)]
SUBMISSIONS = [f"POST {reference.digest(workload)}" for workload in WORKLOADS]


class Served(Process):
    """A server of a log, new or given, to which all that the submitted runs refer to is added."""

    def __init__(self, path, *flags):
        self.log = Log(path) if Path(path).exists() else Log.create(path)
        self.log.add(*fiction.parts(), *WORKLOADS)
        self.token = new_token(self.log, f"load-{time.time_ns()}")
        super().__init__(BENCHLOG, "serve", "--log", path, "--listen", "127.0.0.1:0", *flags)


class Load(Process):
    """Sends `steps` in turn. Each submission is a new run, of about the catalog's mean size."""

    def __init__(self, url, steps, connections, seconds, token="", count_statuses=False):
        run = fiction.run(1234567, name=f"load-{time.time_ns()}", workloadDigest="%s")
        run["metadata"]["description"] = "A fictional run, submitted to put load on a server. " * 5
        self.plan = tempfile.NamedTemporaryFile("w")
        print(token, json.dumps(run).replace(" 1234567", " %d"), *steps, sep="\n", file=self.plan)
        self.plan.flush()
        script = Path(__file__).with_name("traffic.lua")
        options = ("-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", script)
        super().__init__("wrk", *options, url, self.plan.name, "count" if count_statuses else "")

    def figures(self):
        """{rate, requests, median_ms, p99_ms, pressed, errors}, once it has ended."""
        return json.loads(self.wait().out.splitlines()[-1])
