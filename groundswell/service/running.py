"""Running the service on this machine's loopback address."""

import secrets
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import uvicorn

from groundswell.api import Groundswell
from groundswell.graph.errors import GroundswellError
from groundswell.graph.local.config import LOOPBACK
from groundswell.service.app import create_app
from groundswell.service.backend import Backend


def serve(opened: Groundswell, port: int, *, pseudonymise: bool, ready: Callable[[dict[str, Any]], None]) -> None:
    """Serve until interrupted.

    Args:
        opened: The workspace.
        port: The port, or 0 for a free one.
        pseudonymise: Whether all that is served is pseudonymised.
        ready: Is given the link, the address and the token once requests can come.
    """
    try:
        listener = socket.create_server((LOOPBACK, port), backlog=1024)
    except OSError as error:
        raise GroundswellError(f"Port {port} is taken or not allowed. Choose another with --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    token = secrets.token_urlsafe(24)
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    with listener, closing(Backend(opened, pseudonymise=pseudonymise)) as backend, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            create_app(backend, token),
            log_level="warning",
            access_log=False,
            lifespan="off",
            server_header=False,
            proxy_headers=False,
        )
        ready({"link": f"{address}/#token={token}", "url": address, "token": token})
        uvicorn.Server(config).run([listener])
