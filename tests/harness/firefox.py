"""Debian's Firefox, driven through its own Marionette protocol, since Playwright needs a patched one.

It offers what the verifier's tests use of the Page in browser/conftest.py."""

import contextlib
import itertools
import json
import socket
import subprocess
import time

SECONDS = 120
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True}


class FirefoxPage:
    def __init__(self, stream):
        self._stream, self._numbers = stream, itertools.count()
        self._receive()
        self._ask("NewSession", timeouts={"implicit": SECONDS * 1000, "script": SECONDS * 1000})

    def _receive(self):
        size = b"".join(itertools.takewhile(bytes.isdigit, iter(lambda: self._stream.read(1), b"")))
        return json.loads(self._stream.read(int(size)))

    def _ask(self, command, **parameters):
        message = json.dumps([0, next(self._numbers), f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def _find(self, selector):
        """Waits for the element."""
        [found] = self._ask("FindElement", using="css selector", value=selector).values()
        return found

    def _with(self, selector, function):
        self._find(selector)
        return self.evaluate(f"({function})(document.querySelector({json.dumps(selector)}))")

    def visit(self, url):
        self._ask("Navigate", url=url)

    def evaluate(self, expression):
        return self._ask("ExecuteScript", script=f"return ({expression})", args=[])

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => e.innerText)")

    def innerText(self, selector):
        return self._with(selector, "(e) => e.innerText")

    def inputValue(self, selector):
        return self._with(selector, "(e) => e.value")

    def click(self, selector):
        self._ask("ElementClick", id=self._find(selector))

    def fill(self, selector, text):
        typed = 'e.dispatchEvent(new Event("input", { bubbles: true }))'
        self._with(selector, f"(e) => {{ e.value = {json.dumps(text)}; {typed}; }}")

    def setInputFiles(self, selector, path):
        self._ask("ElementSendKeys", id=self._find(selector), text=path)

    def verdict(self):
        return self._with("#report .verdict", "(e) => e.dataset.result")


@contextlib.contextmanager
def firefox_page(profile):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    port, deadline = profile / "MarionetteActivePort", time.monotonic() + SECONDS
    command = ["env", f"HOME={profile}", "firefox-esr", "--headless", "--marionette", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not (port.exists() and port.read_text().strip()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 2 * SECONDS) as connection:
                with connection.makefile("rwb") as stream:
                    yield FirefoxPage(stream)
        finally:
            process.terminate()
