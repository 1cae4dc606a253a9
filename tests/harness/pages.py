"""Reads served pages as a visitor without scripts does."""

import html
import re
from urllib.parse import urljoin

BROWSER = {"Accept": "text/html,*/*;q=0.8"}


def words(markup):
    """The text that markup shows."""
    inline = re.sub(r"</?(wbr|a|strong)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def table_cells(markup, column):
    return [words(cell) for cell in re.findall(rf'<td data-label="{column}"[^>]*>(.*?)</td>', markup, re.S)]


class Visit:
    """`main` is the page's own markup, and `text` what that shows."""

    def __init__(self, api, path, status=200):
        self.api, self.path = api, path
        reply = api.get(path, headers=BROWSER, status=status)
        assert reply.headers.get_content_type() == "text/html"
        self.main = re.search(r"<main.*</main>", reply.text, re.S)[0]
        self.text = words(self.main)
        self.title = words(re.search(r"<h1>.*?</h1>", self.main, re.S)[0])

    def cells(self, column):
        return table_cells(self.main, column)

    def fact(self, label):
        """The first row with this label."""
        return words(re.search(rf'<span class="label">{label}</span>(.*?)</li>', self.main, re.S)[1])

    def address(self, start):
        """Of the first link whose text starts so."""
        links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', self.main, re.S)
        return urljoin(self.path, html.unescape(next(href for href, text in links if words(text).startswith(start))))

    def follow(self, start):
        return Visit(self.api, self.address(start).split("#")[0])
