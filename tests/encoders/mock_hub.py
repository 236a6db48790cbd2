"""A stand-in for the Hugging Face Hub on loopback, which fails in the ways that it is told to."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Fault:
    """What goes wrong with one response.

    Attributes:
        after: The bytes that are sent before the connection closes, or with `hangs` falls silent.
        change: Makes another body of the right one.
        page: Is sent instead, as HTML of no stated length.
    """

    status: int | None = None
    after: int | None = None
    hangs: bool = False
    change: Callable[[bytes], bytes] = bytes
    page: bytes | None = None


class MockHub(ThreadingHTTPServer):
    """Serves `files` by the last part of the path, and spends one of `faults` on each request."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults, self.requests = files, [], []
        self.serves_ranges, self.redirects_to, self.sent = True, None, 0
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.released = threading.Event()  # ends every hang
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        hub.requests.append(self)
        fault = hub.faults.pop(0) if hub.faults else Fault()
        if hub.redirects_to:
            self.respond(302, {"Location": f"{hub.redirects_to}/{name}"})
        elif fault.status:
            self.respond(fault.status, {})
        elif fault.page:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(fault.page)
        elif fault.hangs and fault.after is None:
            hub.released.wait()
        else:
            with suppress(ConnectionError):
                self.send_file(fault.change(hub.files[name]), fault)

    def send_file(self, body, fault):
        status, headers = 200, {}
        if self.headers["Range"] and self.server.serves_ranges:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            status, headers = 206, {"Content-Range": f"bytes {first}-{last}/{len(body)}"}
            body = body[first : last + 1]
        self.respond(status, headers, len(body))
        self.server.sent += len(body[: fault.after])
        self.wfile.write(body[: fault.after])
        if fault.hangs:
            self.server.released.wait()
            self.server.sent += len(body[fault.after :])
            self.wfile.write(body[fault.after :])

    def respond(self, status, headers, length=0):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length}).items():
            self.send_header(name, str(value))
        self.end_headers()
