"""Harnesses' output, and what `convert` makes of it."""

import json
from pathlib import Path

from .programs import EXAMPLES, benchlog

RESULTS = EXAMPLES / "results"
FACTS = ("--hardware", "1x Kestrel K2", "--observed-at", "2026-04-14T09:00:00Z", "--zone", "+02:00")


def sample(name):
    return json.loads((RESULTS / name).read_text())


def write(name, content):
    """Writes text, or any other value as JSON, and returns the file's name."""
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return name


def convert(*arguments, facts=FACTS, **options):
    """The bundles of kernel runs, or the manifests of serving runs."""
    __tracebackhide__ = True
    return benchlog("convert", "--json", *arguments, *facts, **options).json["results"]


def refusal(*arguments, facts=FACTS, **options):
    __tracebackhide__ = True
    result = benchlog("convert", *arguments, *facts, status=1, **options)
    assert result.out == ""
    return result.err


def specs(bundles, member="run"):
    return [bundle[member]["spec"] for bundle in bundles]


def by_title(bundles):
    return {bundle["run"]["metadata"]["title"]: bundle for bundle in bundles}


def primary(run):
    """The statistic, the value and the unit that a run's spec is ranked by."""
    if timing := run.get("timing"):
        return timing["primaryStatistic"], timing["latencyNs"][timing["primaryStatistic"]], "ns"
    first = run.get("measurements", [{}])[0]
    return first.get("statistic"), first.get("value"), first.get("unit")


def google_row(name, time=100, unit="ns", **more):
    return {"name": name, "run_name": name, "real_time": time, "cpu_time": time, "time_unit": unit, **more}


def google_file(*rows, **context):
    context = {"date": "2026-04-14T09:00:00+00:00", "num_cpus": 8, **context}
    return {"context": context, "benchmarks": list(rows)}
