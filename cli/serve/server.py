"""Runs the web server on a thread of its own, on 127.0.0.1 only."""

import contextlib
import os
import secrets
import socket
import threading
from collections.abc import Iterator

import uvicorn

from curiosity_bt.cli.serve.app import make_app
from curiosity_bt.cli.serve.desk import Desk
from curiosity_bt.common.errors import InputError

_HOST = "127.0.0.1"


def listen_on(port: int) -> socket.socket:
    """Raises `InputError`."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        why = os.strerror(error.errno or 0)
        raise InputError(
            f"Cannot listen on port {port}: {why}. With --port 0, a free one is picked."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or small news would wait for more.
    return listener


@contextlib.contextmanager
def serving(desk: Desk, listener: socket.socket) -> Iterator[str]:
    """Gives the page's address. No request is logged, since each holds the secret."""
    secret, leaving = secrets.token_hex(16), threading.Event()
    config = uvicorn.Config(
        make_app(desk, secret, leaving.is_set),
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    address = f"http://{_HOST}:{listener.getsockname()[1]}/{secret}/"
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield address
    finally:
        leaving.set()
        server.should_exit = True
        thread.join()
