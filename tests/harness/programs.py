"""Runs programs, and fails the test on a crash, a sanitizer's report or an unexpected exit code."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
SANITIZE = os.environ.get("SANITIZE", "")
EXAMPLES = ROOT / "tests" / "examples"
BENCHLOG = BUILD / "benchlog"
VERIFY = BUILD / "benchlog-verify"

SANITIZER_EXIT = 99
DEADLINE = int(os.environ.get("TEST_DEADLINE", 120))  # seconds; an emulator needs more


class Result:
    """How a program ended: `status`, `stdout` as bytes, `out` and `err` as text, and `json`."""

    def __init__(self, argv, status, stdout, stderr):
        self.argv, self.status, self.stdout = argv, status, stdout
        self.out = stdout.decode(errors="replace")
        self.err = stderr.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.stdout)

    def __repr__(self):
        command = shlex.join(self.argv)[:1000]
        return f"$ {command}\nexit {self.status}\n{self.out[-3000:]}\n{self.err[-6000:]}"

    def expect(self, status):
        """`status` is an exit code, a tuple of them, or None for any but a crash."""
        __tracebackhide__ = True
        if status is None:
            good = self.status >= 0 and self.status != SANITIZER_EXIT
        else:
            good = self.status in (status if isinstance(status, tuple) else (status,))
        assert good, f"expected exit {status}\n{self!r}"
        return self


def _environment(changes):
    merged = {**os.environ, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def run(*argv, status=0, input=b"", env=None, timeout=DEADLINE, **options):
    """Runs a program to its end. `env` changes the environment; None removes a variable."""
    __tracebackhide__ = True
    argv = [str(word) for word in argv]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    if "stdin" not in options:
        options["input"] = input.encode() if isinstance(input, str) else input
    done = subprocess.run(argv, env=_environment(env), timeout=timeout, **options)
    return Result(argv, done.returncode, done.stdout or b"", done.stderr or b"").expect(status)


def benchlog(*arguments, **options):
    __tracebackhide__ = True
    return run(BENCHLOG, *arguments, **options)


def benchlog_verify(*arguments, **options):
    __tracebackhide__ = True
    return run(VERIFY, *arguments, **options)


def wait_until(condition, what="the condition", deadline=DEADLINE):
    """Polls until `condition()` is true, and returns what it gave."""
    end, pause = time.monotonic() + deadline, 0.002
    while not (value := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.1)
    return value


def free_port():
    """For a server that cannot be given port 0."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Process:
    """A program in the background. Use it in a `with`, or through the `start` fixture."""

    def __init__(self, *argv, env=None, **options):
        self.argv = [str(word) for word in argv]
        self._files = [tempfile.TemporaryFile("ab+") for _ in range(2)]
        self._result = None
        options = {"stdin": subprocess.DEVNULL, **options}
        self.popen = subprocess.Popen(
            self.argv, env=_environment(env), stdout=self._files[0], stderr=self._files[1], **options
        )
        self.pid = self.popen.pid

    def so_far(self):
        """Its output until now, as a Result whose status is None while it runs."""
        if self._result:
            return self._result
        status = self.popen.poll()
        output = [os.pread(f.fileno(), os.fstat(f.fileno()).st_size, 0) for f in self._files]
        return Result(self.argv, status, *output)

    def wait_for(self, pattern):
        """Waits until stdout or stderr matches, and returns the match."""

        def look():
            now = self.so_far()
            match = re.search(pattern, now.out + now.err)
            assert match or now.status is None, f"it ended without printing {pattern}\n{now!r}"
            return match

        return wait_until(look, pattern)

    @property
    def url(self):
        """The loopback address that it printed, without a final slash."""
        return self.wait_for(r"http://127\.0\.0\.1:\d+(?=\D)")[0]

    def wait(self, status=0):
        __tracebackhide__ = True
        try:
            self.popen.wait(DEADLINE)
        finally:
            self.popen.kill()
            self.popen.wait()
            self._result = self.so_far()
            for file in self._files:
                file.close()
        return self._result.expect(status)

    def stop(self, status=(0, -signal.SIGTERM)):
        self.popen.terminate()
        return self.wait(status)

    def kill(self):
        """SIGKILL. It may have finished first."""
        self.popen.kill()
        return self.wait((0, -signal.SIGKILL))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if not self._result:
            self.stop((0, 1, 2, 3, -signal.SIGTERM))
