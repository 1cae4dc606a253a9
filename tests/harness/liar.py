"""A dishonest server: it stands before an honest one, or a folder, and changes what it says."""

import http.client
import http.server
import json
import threading
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path

_HOP_HEADERS = {"connection", "content-length", "transfer-encoding", "accept-encoding", "expect"}


@dataclass
class Reply:
    """`body` is bytes, or an iterable of them that is sent in chunks. With `raw`, it is all that
    is sent. A `length` overrides the true one."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)
    length: int = None
    raw: bool = False

    @property
    def json(self):
        return json.loads(self.body)

    @classmethod
    def of(cls, value, status=200):
        return cls(status, json.dumps(value).encode())


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


class Liar:
    """Set `lie` to a function of (request, honest) that gives a Reply, or None for the truth.
    honest() asks the upstream. `requests` lists all that came. Use it in a `with`."""

    def __init__(self, upstream=None):
        self.upstream, self.requests, self.lie = upstream, [], None
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.liar = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def paths(self, part="", method="GET"):
        return [r.path for r in self.requests if part in r.path and r.method == method]

    def on(self, part, change, times=None):
        """Lies about the paths that hold `part`: change(honest) gives the reply."""
        left = iter(range(times if times is not None else 1 << 30))

        def lie(request, honest):
            return change(honest) if part in request.path and next(left, None) is not None else None

        self.lie = lie

    def stall(self, start=b""):
        """A body that stops after `start`, and never ends."""
        yield start
        self.closing.wait()

    def endless(self, piece, start=b"", pause=0):
        yield start
        while not self.closing.wait(pause):
            yield piece

    def honest(self, request):
        if isinstance(self.upstream, Path):
            file = self.upstream / request.path.lstrip("/")
            return Reply(200, file.read_bytes()) if file.is_file() else Reply(404)
        connection = http.client.HTTPConnection(urllib.parse.urlsplit(self.upstream).netloc)
        try:
            connection.request(request.method, request.path, request.body or None, request.headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.read(), _end_to_end(reply.headers))
        finally:
            connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def _end_to_end(headers):
    return {name: value for name, value in headers.items() if name.lower() not in _HOP_HEADERS}


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            pass  # clients hang up on lies

    def do_GET(self):
        liar = self.server.liar
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        request = Request(self.command, self.path, _end_to_end(self.headers), body)
        if len(request.body) < length:
            raise ConnectionError
        liar.requests.append(request)
        reply = liar.lie and liar.lie(request, lambda: liar.honest(request))
        self._send(reply or liar.honest(request))

    do_POST = do_PUT = do_GET

    def _send(self, reply):
        whole = isinstance(reply.body, bytes)
        self.close_connection = reply.raw or reply.length is not None
        if not reply.raw:
            self.send_response_only(reply.status)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            if whole:
                self.send_header("Content-Length", reply.length or len(reply.body))
            else:
                self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        chunked = not whole and not reply.raw
        for piece in filter(None, [reply.body] if whole else reply.body):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece) if chunked else piece)
        if chunked:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass
