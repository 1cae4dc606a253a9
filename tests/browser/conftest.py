"""One real Chromium, driven through playwright-core by driver.js, and Firefox for the verifier."""

import contextlib
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness.firefox import firefox_page

HERE = Path(__file__).parent
PHONE = {"width": 320, "height": 640}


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

    def open(self, **options):
        """A Page in a browser context of its own, with Playwright's options for one."""
        return Page(self, self.ask(open={"viewport": PHONE, **options}))


class Page:
    """Playwright's Page, under its own method names: page.fill("#trust", key)."""

    def __init__(self, driver, number):
        self._driver, self._number = driver, number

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

    def box(self, selector):
        return self.chain(["locator", selector], ["boundingBox"])

    def verdict(self):
        """Waits for the verifier: "holds", "fails" or "undecided"."""
        return self.getAttribute("#report .verdict", "data-result")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Fails if a script threw, broke the page's policy or asked anything of another host."""
        seen = self._driver.ask(page=self._number, close=True)
        local = ("http://127.0.0.1:", "file://", "data:")
        assert seen["errors"] == []
        assert [url for url in seen["requests"] if not url.startswith(local)] == []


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
    """open_page(**options) is a Page that ends with the test."""
    with contextlib.ExitStack() as pages:
        yield lambda **options: pages.enter_context(driver.open(**options))


@pytest.fixture(scope="session")
def page(driver):
    """Shared by the tests that need no options, since a new one costs more than most of them."""
    with driver.open() as shared:
        yield shared


@pytest.fixture(scope="session", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def offline(request, tmp_path_factory):
    """A page with no network, in each browser that the verifier must work in."""
    if request.param == "chromium":
        opened = request.getfixturevalue("driver").open(offline=True)
    else:
        opened = firefox_page(tmp_path_factory.mktemp("firefox"))
    with opened as page:
        yield page
