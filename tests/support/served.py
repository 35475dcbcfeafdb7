"""The live page's server in this process, a client for it, and a forwarded port that can be cut."""

import contextlib
import json
import select
import socket
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.cli.serve.desk import Desk
from curiosity_bt.cli.serve.server import listen_on, serving
from curiosity_bt.cli.session import open_session
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.session import Series
from support.missions import ROOT

PATIENCE_S = 150


def until(holds):
    deadline_s = time.monotonic() + PATIENCE_S
    while not (result := holds()):
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.01)
    return result


class Client:
    def __init__(self, address):
        self.address = address
        self.http = httpx2.Client(base_url=address, timeout=PATIENCE_S, trust_env=False)

    def send(self, command, **body):
        return self.http.post(command, json=body).json()

    def news(self, holds=lambda news: True):
        """The first message of a new stream for which that holds."""
        with self.http.stream("GET", "news") as stream:
            messages = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
            return until(lambda: holds(news := next(messages)) and news)

    def idle(self):
        """All that a new tab gets, once no mission runs."""
        self.news(lambda news: news["status"]["phase"] == "idle")
        return self.news()


@contextlib.contextmanager
def served(*sets, planner="baseline", speed=None, approve=False, out=Path("runs")):
    """Gives a client, with the server's `desk`. The site has places and a crater."""
    source = ConfigSource(folder=ROOT / "examples/site", assignments=sets)
    series = Series(source=source, config=source.load(), planner=planner, endpoint=Endpoint(), seed=0)
    desk = Desk(open_session(series, ros=False, out=out, speed=speed, approve=approve), series)
    with listen_on(0) as listener, serving(desk, listener) as address, contextlib.closing(desk):
        client = Client(address)
        client.desk, client.listener = desk, listener
        with client.http:
            yield client


class Tunnel(contextlib.AbstractContextManager):
    """Another port that leads to the server, as `ssh -L` makes. While `is_cut`, it closes each connection."""

    def __init__(self, address):
        self._port, self._listener = urlsplit(address).port, socket.create_server(("127.0.0.1", 0))
        self.address = address.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self.is_cut = self._is_closed = False
        self._thread = threading.Thread(target=self._carry, daemon=True)
        self._thread.start()

    def __exit__(self, *_):
        self._is_closed = self.is_cut = True
        self._thread.join()
        self._listener.close()

    def _carry(self):
        peers = {}
        while not self._is_closed or peers:
            for end in select.select([self._listener, *peers], [], [], 0.05)[0]:
                if end is self._listener:
                    near, far = end.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                    peers.update({near: far, far: near})
                elif end in peers and not self._passes(end, peers[end]):
                    for each in (peers.pop(peers[end]), peers.pop(end)):
                        each.close()
            while self.is_cut and peers:
                peers.popitem()[0].close()

    @staticmethod
    def _passes(source, target):
        with contextlib.suppress(OSError):
            target.sendall(data := source.recv(65536))
            return bool(data)
