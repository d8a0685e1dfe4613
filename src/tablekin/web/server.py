"""Listen on a port and run the explorer."""

import errno
import socket

import uvicorn

from tablekin.errors import UsageError
from tablekin.web.app import make_app
from tablekin.web.served import ServedLake
from tablekin.web.settings import Settings

USUAL_PORT = 8642
LONGEST_REQUEST_HEAD = 256_000


def listen(host: str, port: int | None) -> socket.socket:
    """With no port, the usual one if it is free, so that addresses stay the same from one day to the next."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return listen(host, 0)
        reason = str(error.strerror).partition(" (")[0]
        raise UsageError(f"Cannot listen on {host}: {reason}. Choose another --host or --port.") from error
    # Connections inherit it. Without it, a response's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class Server(uvicorn.Server):
    def __init__(self, lake: ServedLake, settings: Settings) -> None:
        app = make_app(lake, settings)
        self.explorer = app.state.explorer
        # Addresses hold the names and values that users look for, so none is logged.
        super().__init__(
            uvicorn.Config(
                app,
                http="h11",
                ws="none",
                access_log=False,
                log_level="error",
                server_header=False,
                h11_max_incomplete_event_size=LONGEST_REQUEST_HEAD,
                timeout_graceful_shutdown=3,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests are waited for, and they wait for their jobs."""
        self.explorer.jobs.stop_all()
        await super().shutdown(sockets)
