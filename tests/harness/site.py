"""Fictional manifests in the forms that KernelIndex publishes them in."""

import json

from .reference import digest

COMPARISON_KEY = "sha256:" + "5a" * 32


def page(bundle):
    """A run page saved as text, for a bundle whose median is between 10 and 1,000 µs."""
    shown = f"{bundle['run']['spec']['timing']['latencyNs']['median'] / 1000:.1f}"
    blocks = [
        "Run 0a1b2c3d · KernelIndex",
        "Primary measurement",
        f"{shown}µsmedian",
        "Identity",
        f"comparison key{COMPARISON_KEY[:23]}…",
        f"{digest(bundle['run'])[:30]}…",
        "Measurements",
        f"latency · median{shown} µs",
        "Artifacts",
        "logsha256:" + "0" * 16,
        "Canonical manifest",
        "Show manifest",
        json.dumps(bundle, indent=2, ensure_ascii=False),
        "Cite this record",
    ]
    return "\n\n".join(blocks)


def run_row(bundle, row_id="row-1", **columns):
    """An export's row for a kernel run. Keyword arguments replace columns."""
    spec = bundle["run"]["spec"]
    row = {
        "id": row_id,
        "runDigest": digest(bundle["run"]),
        "protocolKey": spec["protocolDigest"],
        "environmentKey": spec["environmentDigest"],
        "primaryValue": spec["timing"]["latencyNs"]["median"],
        "manifest": bundle,
        "supersedesId": None,
        "retractedAt": None,
        "retractionReason": None,
    }
    return {"table": "benchmark_runs", "row": row | columns}


def lines(*documents):
    """JSON Lines."""
    return "".join(json.dumps(document) + "\n" for document in documents)
