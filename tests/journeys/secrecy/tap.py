"""A TCP proxy between Seepage and PostgreSQL, which records every byte sent to the server.

That is more than a dump or the server's files would show: a job's row is gone once the job is done, and what reaches
the log depends on how the server is set up.
"""

import select
import socket
import threading
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

from sqlalchemy import make_url


@contextmanager
def tapped(database_url):
    """Yields the URL to use in its place, and a list with the bytes sent on each connection."""
    url, traffic = make_url(database_url), []

    class Relay(BaseRequestHandler):
        def handle(self):
            traffic.append(sent := bytearray())
            with suppress(OSError), socket.create_connection((url.host, url.port or 5432)) as server:
                for end in (server, self.request):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                while data := (ready := select.select([server, self.request], [], [])[0][0]).recv(65536):
                    if ready is server:
                        self.request.sendall(data)
                    else:
                        sent += data
                        server.sendall(data)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as tap:
        tap.daemon_threads = True
        threading.Thread(target=tap.serve_forever, args=(0.01,), daemon=True).start()
        in_the_clear = url.set(host="127.0.0.1", port=tap.server_address[1], query={"sslmode": "disable"})
        try:
            yield in_the_clear.render_as_string(hide_password=False), traffic
        finally:
            tap.shutdown()
