"""Forward proxies on loopback, HTTP and SOCKS5, which note where they are asked to go and reach loopback only."""

import base64
import select
import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

OUTGOING_ADDRESS = "127.0.0.250"
"""What a site sees as the caller of a request that came through a proxy."""


class Relay(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        with suppress(OSError, ValueError):
            self.serve()

    def connect(self, host, port):
        self.server.targets.append(f"{host}:{port}")
        address = self.server.names.get(host, host)
        if address.startswith("127.0.0."):
            with suppress(OSError):
                return socket.create_connection((address, port), source_address=(OUTGOING_ADDRESS, 0))
        return None

    def relay(self, site):
        with site:
            while True:
                for ready in select.select([site, self.connection], [], [])[0]:
                    if not (data := ready.recv(65536)):
                        return
                    (site if ready is self.connection else self.connection).sendall(data)


class HttpRelay(Relay):
    def serve(self):
        method, target, _ = self.rfile.readline().decode().split()
        headers = b"".join(iter(self.rfile.readline, b"\r\n"))
        if self.server.login and base64.b64encode(self.server.login.encode()) not in headers:
            return self.answer("407 Proxy Authentication Required\r\nProxy-Authenticate: Basic")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if not (site := self.connect(url.hostname, url.port)):
            return self.answer("502 Bad Gateway")
        if method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            site.sendall(f"{method} {target} HTTP/1.1\r\nConnection: close\r\n".encode() + headers + b"\r\n")
        return self.relay(site)

    def answer(self, status):
        self.wfile.write(f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n".encode())


class SocksRelay(Relay):
    def serve(self):
        self.rfile.read(1)
        self.counted()
        self.wfile.write(b"\x05\x02" if self.server.login else b"\x05\x00")
        if self.server.login and not self.logs_in():
            return
        is_name = self.rfile.read(4)[3:] == b"\x03"
        host = self.counted().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        site = self.connect(host, int.from_bytes(self.rfile.read(2)))
        # Some proxies just hang up when the site takes no connection, and so does this one.
        if site:
            self.wfile.write(bytes([5, 0, 0, 1]) + bytes(6))
            self.relay(site)

    def logs_in(self):
        self.rfile.read(1)
        accepted = self.counted() + b":" + self.counted() == self.server.login.encode()
        self.wfile.write(b"\x01\x00" if accepted else b"\x01\x01")
        return accepted

    def counted(self):
        return self.rfile.read(int.from_bytes(self.rfile.read(1)))


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, scheme="http", login=None):
        super().__init__(("127.0.0.1", 0), HttpRelay if scheme == "http" else SocksRelay)
        self.login = login
        self.targets = []
        self.names = {"localhost": "127.0.0.1"}  # all that it can look up
        self.url = f"{scheme}://{f'{login}@' if login else ''}127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()
