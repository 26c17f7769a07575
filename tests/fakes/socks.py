"""A loopback SOCKS5 proxy that asks for a password and leads to one server, whatever name it is given."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

PASSWORD = "open-sesame"


class _Tunnel(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        self.rfile.read(1)
        self._counted()  # The ways to log in.
        self.wfile.write(b"\5\2")
        _, _, password = self.rfile.read(1), self._counted(), self._counted()
        if password != PASSWORD.encode():
            self.wfile.write(b"\1\1")
            return
        self.wfile.write(b"\1\0")
        is_name = self.rfile.read(4)[3] == 3
        self.server.hosts.append(
            self._counted().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        )
        self.rfile.read(2)
        with socket.create_connection(self.server.target) as far, suppress(ConnectionError):
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            other = {far: self.connection, self.connection: far}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(65_536):
                other[source].sendall(data)

    def _counted(self):
        return self.rfile.read(self.rfile.read(1)[0])


@contextmanager
def socks_proxy(target_url):
    """Yields a server with its `url`, and the `hosts` that it was asked for."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Tunnel) as server:
        server.daemon_threads, server.hosts = True, []
        server.target = ("127.0.0.1", urlsplit(target_url).port)
        server.url = f"socks5://ada:{PASSWORD}@127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
