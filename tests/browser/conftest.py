"""One real Chromium, driven through playwright-core by driver.js."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


class Driver:
    def __init__(self, node, chromium):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.process = subprocess.Popen([node, HERE / "driver.js", chromium], **pipes)

    def ask(self, **request):
        __tracebackhide__ = True
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply.get("value")


class Page:
    """Playwright's Page, under its own method names: page.fill("#trust", key)."""

    def __init__(self, driver, **options):
        self._driver, self._number = driver, driver.ask(open={"locale": "en-US", **options})

    def chain(self, *calls):
        """Makes each [name, *arguments] call on the result of the one before."""
        __tracebackhide__ = True
        return self._driver.ask(page=self._number, calls=calls)

    def __getattr__(self, name):
        return lambda *arguments: self.chain([name, *arguments])

    def visit(self, url):
        """Returns the HTTP status."""
        return self.chain(["goto", str(url)], ["status"])

    def texts(self, selector):
        return self.chain(["locator", selector], ["allInnerTexts"])

    def verdict(self):
        """Waits for the verifier: "holds", "fails" or "undecided"."""
        return self.getAttribute("#report .verdict", "data-result")

    def close(self):
        return self._driver.ask(page=self._number, close=True)


@pytest.fixture(scope="session")
def driver():
    node, chromium = shutil.which("node"), shutil.which("chromium") or shutil.which("google-chrome")
    if not (node and chromium and (HERE / "node_modules").is_dir()):
        pytest.skip("the browser tests need chromium and node on PATH, and `make test-programs`")
    started = Driver(node, chromium)
    with started.process:
        yield started


@pytest.fixture
def open_page(driver):
    """open_page(**context_options) is a Page. The test fails if a script of one throws, breaks its
    Content-Security-Policy or asks anything of another host."""
    pages = []

    def make(**options):
        pages.append(Page(driver, **options))
        return pages[-1]

    yield make
    for seen in [page.close() for page in pages]:
        assert seen["errors"] == []
        local = ("http://127.0.0.1:", "file://", "data:")
        assert [url for url in seen["requests"] if not url.startswith(local)] == []


@pytest.fixture
def page(open_page):
    return open_page()
