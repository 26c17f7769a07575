"""What the fakes share: a threaded keep-alive HTTP server on 127.0.0.1."""

import json
import socket
import socketserver
import threading
import time
from contextlib import suppress
from http import HTTPStatus

PHRASES = {status.value: status.phrase for status in HTTPStatus}


class Refusal(Exception):
    """A request that the real service would reject."""

    def __init__(self, status, reason, **details):
        super().__init__(status, reason)
        self.status, self.reason, self.details = status, reason, details


class Exchange(socketserver.StreamRequestHandler):
    """One connection, and the request now being served on it.

    Header parsing in http.server is slow enough to show in the benchmarks, so this does its own.
    """

    disable_nagle_algorithm = True
    wbufsize = -1  # Headers and body leave in one packet.

    def handle(self):
        while (line := self.rfile.readline()).endswith(b"\n"):
            self.command, self.path, _ = line.decode().split()
            self.headers = {}
            while header := self.rfile.readline().strip():
                name, _, value = header.decode().partition(":")
                self.headers[name.lower()] = value.strip()
            length = int(self.headers.get("content-length", 0))
            self.body = self.rfile.read(length)
            if len(self.body) < length:
                return  # The client died while sending.
            self.server.fake.serve(self)
            self.wfile.flush()

    def send(self, status, body, headers=None):
        is_file = isinstance(body, bytes)
        payload = body if is_file else json.dumps(body).encode()
        kind = "application/octet-stream" if is_file else "application/json"
        self._begin(status, {"Content-Type": kind, "Content-Length": len(payload), **(headers or {})})
        self.wfile.write(payload)

    def stream(self, events):
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        for event in events:
            chunk = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
            self.wfile.flush()
        self.wfile.write(b"0\r\n\r\n")

    def hang(self):
        """Say nothing until the client gives up or the fake stops."""
        self.rfile.read()
        self.drop()

    def drop(self):
        raise ConnectionAbortedError

    def _begin(self, status, headers):
        lines = [f"HTTP/1.1 {status} {PHRASES.get(status, 'Error')}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode())


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, fake):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.fake, self.connections = fake, set()

    def verify_request(self, request, client_address):
        return not self.fake._stopped.is_set()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)

    def finish_request(self, request, client_address):
        with suppress(ConnectionError):  # Tests kill clients on purpose.
            super().finish_request(request, client_address)

    def close_request(self, request):
        self.connections.discard(request)
        super().close_request(request)


class Loopback:
    """A context manager that answers at `.url` with the subclass's `serve(exchange)`."""

    def __init__(self):
        self.refused = []  # The reason for each refusal. Injected faults are not among them.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._stopped = threading.Event()

    def __enter__(self):
        self._server = _Server(self)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        with socket.socket() as waker:
            waker.connect(self._server.server_address)  # Wakes the thread that accepts.
        self._accepting.join()
        self._server.server_close()
        for connection in self._server.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        """`serve_forever` would notice the end only at its next poll."""
        while not self._stopped.is_set():
            self._server.handle_request()

    def wait_for(self, predicate, timeout=10):
        """Block until `predicate()` is true, and return it. From asyncio, use `asyncio.to_thread`."""
        deadline = time.monotonic() + timeout
        with self._changed:
            while not (result := predicate()):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"still waiting after {timeout} s; refused: {self.refused[-5:]}")
                self._changed.wait(0.05)  # The predicate may also look at things outside the fake.
            return result
