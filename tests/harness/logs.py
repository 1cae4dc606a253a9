"""A log on disk."""

import json
import shutil
from pathlib import Path

from .programs import benchlog

ORIGIN = "example.org/runs"


class Log:
    """`path` is its folder, `key` its key file and `trust` a file with its verifier key, `vkey`."""

    def __init__(self, path):
        self.path = Path(path)
        self.key = Path(f"{path}.key")
        self.trust = Path(f"{path}.vkey")

    @classmethod
    def create(cls, path, *flags, origin=ORIGIN):
        log = cls(path)
        log.trust.write_text(log("init", "--origin", origin, *flags).out)
        return log

    @property
    def vkey(self):
        return self.trust.read_text().strip()

    def __call__(self, *arguments, **options):
        """Runs a command on this log: log("show", "@0", status=1)."""
        __tracebackhide__ = True
        return benchlog("--log", self.path, *arguments, **options)

    def json(self, *arguments, **options):
        __tracebackhide__ = True
        return self("--json", *arguments, **options).json

    def add(self, *documents, flags=(), **options):
        """Imports manifests or bundles, and returns the command's JSON."""
        __tracebackhide__ = True
        lines = "".join(json.dumps(document) + "\n" for document in documents)
        return self.json("import", *flags, "-", input=lines, **options)

    def copy(self, path):
        """A copy with the same key and signer's state, which may go its own way."""
        shutil.copytree(self.path, path)
        for file in self.path.parent.glob(f"{self.path.name}.*"):
            if file.is_file():
                shutil.copy2(file, f"{path}{file.name[len(self.path.name):]}")
        return Log(path)
