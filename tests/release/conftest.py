"""The previous release, built from its commit."""

import pytest
from harness import BUILD, ROOT, Log, run

COMMIT = "1b04352"  # 0.1.0


class Release:
    """An installation under `prefix`. release(log) is that log, driven through its benchlog."""

    def __init__(self, prefix):
        self.prefix = prefix
        self.benchlog, self.verifier = prefix / "bin/benchlog", prefix / "bin/benchlog-verify"

    def __call__(self, log):
        return ReleasedLog(self.benchlog, log.path if isinstance(log, Log) else log)

    def verify(self, *arguments, **options):
        __tracebackhide__ = True
        return run(self.verifier, *arguments, **options)

    def create(self, path, *flags):
        log = self(path)
        log.trust.write_text(log("init", "--origin", "example.org/runs", *flags).out)
        return log


class ReleasedLog(Log):
    def __init__(self, program, path):
        super().__init__(path)
        self.program = program

    def __call__(self, *arguments, **options):
        __tracebackhide__ = True
        return run(self.program, "--log", self.path, *arguments, **options)


@pytest.fixture(scope="session")
def release(once):
    """Its source stays in the build folder, so that only the first run compiles it."""
    if run("git", "-C", ROOT, "cat-file", "-e", f"{COMMIT}^{{commit}}", status=None).status != 0:
        pytest.skip(f"the previous release is commit {COMMIT}, which this checkout lacks")

    def install(folder):
        source = BUILD / f"release-{COMMIT}"
        source.mkdir(exist_ok=True)
        run("tar", "-x", "-C", source, input=run("git", "-C", ROOT, "archive", COMMIT).stdout)
        run("make", "-C", source, "-j2", "install", "CFLAGS=-O0", f"DESTDIR={folder}", "PREFIX=/usr", timeout=1800)

    return Release(once("release", install) / "usr")
