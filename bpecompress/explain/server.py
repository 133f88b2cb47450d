"""Serves the page, for students to work in. It has one address, and keeps no student's text.

Each connection has a thread, so a client that stalls holds up nobody else.
"""

import os
import socket
import sys
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from ipaddress import ip_address
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from bpecompress.explain import form

MAX_BODY_SIZE = 64 << 10
# Thirty browsers open up to six each, and some systems allow a process only 256 open files.
MAX_CONNECTIONS = 200
# This covers the whole exchange. A limit on each read would let a trickle of bytes go on for ever.
MAX_SECONDS = 20.0
MAX_WAIT_SECONDS = 15.0  # What is left must be enough to work out an answer and send it.

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline';"
    " script-src 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    # Unlike no-store, this lets the Back button show an earlier step without sending it again.
    "Cache-Control": "private, no-cache",
}


class Server(ThreadingTCPServer):
    """It listens once it is made. `HTTPServer` would add only a slow look-up of its own name."""

    daemon_threads = True
    request_queue_size = MAX_CONNECTIONS
    allow_reuse_address = os.name == "posix"  # On Windows it would let two servers share a port.

    def __init__(self, host: str, port: int, text: str, characters: bool = False) -> None:
        self.first_page = form.render(text, characters)
        # Threads that traced all at once would finish no sooner, and starve the one that accepts.
        self.turn = threading.Lock()
        self._host = host
        self._deadlines: dict[socket.socket, float] = {}
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)
        self._address = ip_address(self.socket.getsockname()[0])

    @property
    def is_local(self) -> bool:
        return self._address.is_loopback

    @property
    def url(self) -> str:
        host = socket.gethostname() if self._address.is_unspecified else self._host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.server_address[1]}/"

    def answers_to(self, host_header: str) -> bool:
        """A site that points its own name at loopback still sends that name as the host."""
        if not self.is_local:
            return True
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
            return name in ("localhost", self._host.lower()) or ip_address(name).is_loopback
        except ValueError:
            return False

    def verify_request(self, request: Any, client_address: Any) -> bool:
        self._deadlines[request] = time.monotonic() + MAX_SECONDS
        return len(self._deadlines) <= MAX_CONNECTIONS

    def shutdown_request(self, request: Any) -> None:
        self._deadlines.pop(request, None)
        super().shutdown_request(request)

    def service_actions(self) -> None:
        """Hang up on overdue clients, which ends any read or write that waits for them."""
        for connection, deadline in self._deadlines.copy().items():
            if deadline < time.monotonic():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A lost connection is routine, and anything else is a bug."""
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        if self._admit():
            self._send(HTTPStatus.OK, self.server.first_page)

    do_HEAD = do_GET

    def do_POST(self) -> None:
        if not self._admit():
            return
        try:
            size = int(self.headers.get("Content-Length", ""))
        except ValueError:
            size = -1
        if size < 0:
            self.send_error(HTTPStatus.LENGTH_REQUIRED)
        elif size > MAX_BODY_SIZE:
            # A browser shows no answer unless all that it sends is taken.
            while size and (dropped := self.rfile.read(min(size, MAX_BODY_SIZE))):
                size -= len(dropped)
            page = form.render("", False, error=form.TOO_LONG)
            self._send(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, page)
        elif len(body := self.rfile.read(size)) == size:
            self._answer(body)

    def _answer(self, body: bytes) -> None:
        """The turn is held only for the work, and never while a client is waited for."""
        if not self.server.turn.acquire(timeout=MAX_WAIT_SECONDS):
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, "Busy", "Reload this page in a moment")
            return
        try:
            page, in_order = form.answer(body)
        finally:
            self.server.turn.release()
        self._send(HTTPStatus.OK if in_order else HTTPStatus.BAD_REQUEST, page)

    def _admit(self) -> bool:
        """If the request is not for this page, refuse it."""
        if not self.server.answers_to(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, explain=f"Open {self.server.url} instead")
        elif self.path.partition("?")[0] != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            return True
        return False

    def _send(self, status: HTTPStatus, page: str) -> None:
        content = page.encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def end_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        super().end_headers()

    def version_string(self) -> str:
        return "bpe-explain"

    def log_message(self, format: str, *args: Any) -> None:
        """The teacher's terminal should go on showing the address."""
