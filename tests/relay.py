"""A poor link on loopback: it is slow, breaks connections, and answers 503 in a server's place."""

import socket
import threading
import time
from contextlib import suppress
from math import inf
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

_UNAVAILABLE = b"HTTP/1.1 503 Unavailable\r\nContent-Length: 5\r\nConnection: close\r\n\r\nlater"
_CHUNK_BYTES = 1 << 14


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, url, bytes_per_second=inf):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target = urlsplit(url).hostname, urlsplit(url).port
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.bytes_per_second = bytes_per_second
        self.moved = {"up": 0, "down": 0}
        self.cuts = {"up": [], "down": []}  # a connection breaks as `moved` passes each of these
        self.unavailable = 0  # how many more connections get a 503
        self.down_after = inf  # once so many bytes have come down, every connection breaks
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def carry(self, source, sink, way):
        with suppress(OSError):
            while (data := source.recv(_CHUNK_BYTES)) and self.moved["down"] < self.down_after:
                self.moved[way] += len(data)
                if self.cuts[way] and self.moved[way] > self.cuts[way][0]:
                    del self.cuts[way][0]
                    break
                time.sleep(len(data) / self.bytes_per_second)
                sink.sendall(data)
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class _Connection(BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        if relay.unavailable:
            relay.unavailable -= 1
            client.recv(_CHUNK_BYTES)
            client.sendall(_UNAVAILABLE)
            return
        with socket.create_connection(relay.target) as server:
            threading.Thread(target=relay.carry, args=(server, client, "down"), daemon=True).start()
            relay.carry(client, server, "up")
