"""A plain HTTP client for `serve` and `witness`, which sends a path exactly as it is written."""

import http.client
import json
import re
import socket
from urllib.parse import urlsplit

from . import site
from .programs import DEADLINE


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()
        self.text = self.body.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def code(self):
        """Of an error."""
        return self.json["error"]["code"]

    def expect(self, status):
        __tracebackhide__ = True
        assert status in (None, self.status), f"HTTP {self.status}: {self.text[:2000]}"
        return self


class Api:
    """A connection for each request, so that threads may share it. `status=None` takes any."""

    def __init__(self, url, token=None):
        self.url, self.token = url, token
        self.address = urlsplit(url).hostname, urlsplit(url).port

    def send(self, method, path, body=None, headers=None, status=200):
        __tracebackhide__ = True
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection = http.client.HTTPConnection(*self.address, timeout=DEADLINE)
        try:
            connection.request(method, path, body, {**bearer, **(headers or {})})
            return Reply(connection.getresponse()).expect(status)
        finally:
            connection.close()

    def get(self, path, **options):
        __tracebackhide__ = True
        return self.send("GET", path, **options)

    def submit(self, *documents, query="", **options):
        __tracebackhide__ = True
        return self.send("POST", f"/api/v1/entries{query}", lines(*documents), **options)

    def size(self):
        return int(self.get("/checkpoint").text.split("\n")[1])

    def metric(self, name):
        return float(re.search(rf"^benchlog_{name} (.*)$", self.get("/metrics").text, re.M)[1])

    def open(self, sent=b""):
        """A bare socket, on which `sent` has gone out."""
        connection = socket.create_connection(self.address, DEADLINE)
        connection.sendall(sent)
        return connection

    def head_of_submission(self, *headers):
        fields = ("POST /api/v1/entries HTTP/1.1", f"Authorization: Bearer {self.token}", *headers)
        return "\r\n".join((*fields, "", "")).encode()

    def begin_submission(self, *documents):
        """Sends a whole submission and leaves its reply unread."""
        body = lines(*documents)
        return self.open(self.head_of_submission(f"Content-Length: {len(body)}") + body)


def lines(*documents):
    return site.lines(*documents).encode()


def reply_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response)


def new_token(log, name="ci", *flags):
    return log("token", "add", name, *flags).out.strip()
