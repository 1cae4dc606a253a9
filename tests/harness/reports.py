"""Reading the reports of audit and verify, and making dishonest logs for them to judge."""

import shutil
from pathlib import Path

from .logs import Log
from .tiles import write_tiles


def lines(report, verdict):
    """(code, index) of each of its "faults", "findings" or "differences"."""
    return [(line["code"], line["index"]) for line in report[verdict]]


def codes(report, verdict):
    return {line["code"] for line in report[verdict]}


class Published(Log):
    """A signing.Ledger as a folder of tiles. Commands on it trust its key."""

    def __init__(self, path, ledger):
        super().__init__(Path(path).resolve())
        shutil.rmtree(self.path, ignore_errors=True)
        write_tiles(self.path, ledger)
        self.trust.write_text(ledger.key.vkey)

    def __call__(self, *arguments, **options):
        __tracebackhide__ = True
        return super().__call__("--trust", self.trust, *arguments, **options)
