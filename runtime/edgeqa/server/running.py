"""Binding an address and serving on it."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import uvicorn

from edgeqa.errors import InputError
from edgeqa.library import Library
from edgeqa.server.api import make_app
from edgeqa.server.guard import Guard

_MAX_CONNECTIONS = 256
_MAX_HEADER_BYTES = 32_768


def run(library: Library, host: str, port: int, token: str | None, announce: Callable[[str], None]) -> None:
    """Serves until interrupted. Off loopback there is always a token: the given one, or a random one."""
    if token and not re.fullmatch(r"[\w.~-]+", token, re.ASCII):
        raise InputError("a token may have only letters, digits and . _ ~ -")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port} ({error.strerror}): try another --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms for an ACK
    address, port = listener.getsockname()[:2]
    local, name = ipaddress.ip_address(address).is_loopback, f"[{address}]" if ":" in address else address
    token = token or (None if local else secrets.token_urlsafe(24))
    library.ask("What is loaded before the first question?")
    with listener, ThreadPoolExecutor() as pool, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            Guard(make_app(library, pool), {"localhost", name} if local else None, token),
            access_log=False,  # addresses hold the questions
            log_level="critical",
            lifespan="off",
            ws="none",
            http="h11",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MAX_CONNECTIONS,
            h11_max_incomplete_event_size=_MAX_HEADER_BYTES,
        )
        announce(f"http://{name}:{port}/" + (f"?token={token}" if token else ""))
        uvicorn.Server(config).run([listener])
