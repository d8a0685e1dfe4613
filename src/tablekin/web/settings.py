"""Where the explorer listens, whom it answers, and its limits."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Iterable
from dataclasses import dataclass, field

from tablekin.errors import UsageError, require_positive

MEGABYTE = 1_000_000
SHORTEST_TOKEN = 16
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?", re.ASCII)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return address.is_loopback if (address := _address(host)) else host == "localhost"


def _name_in(header: str) -> str | None:
    found = _HOST.fullmatch(header.lower())
    return (found[1] or found[2]) if found else None


@dataclass(frozen=True)
class Settings:
    """`names` are further values of the Host header to answer. `patience` is the wait before progress is shown."""

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    upload_bytes: int = 100 * MEGABYTE
    upload_seconds: float = 3600
    patience: float = 0.8

    def __post_init__(self) -> None:
        if self.token is None and not self.is_private:
            raise UsageError("An explorer that other machines can reach needs a token.")
        if self.token is not None and not re.fullmatch(rf"[\w.~+/=-]{{{SHORTEST_TOKEN},}}", self.token, re.ASCII):
            raise UsageError(
                f"A token needs at least {SHORTEST_TOKEN} letters, digits or marks of ._~+/=-. "
                "Leave it out to have one generated."
            )

    @classmethod
    def chosen(
        cls, host: str = "127.0.0.1", token: str | None = None, names: Iterable[str] = (), upload_megabytes: int = 100
    ) -> "Settings":
        """From the command's options. A token is generated if one is needed and none is given."""
        require_positive("--max-upload", upload_megabytes)
        host, allowed = host.lower().strip("[]"), set()
        for name in names:
            if not (parsed := _name_in(name)):
                raise UsageError(f"--allow-host takes a host's name, such as tables.example.org, not {name!r}.")
            allowed.add(parsed)
        if token is None and not all(map(is_loopback, (host, *allowed))):
            token = secrets.token_urlsafe(24)
        return cls(host, token, frozenset(allowed), upload_megabytes * MEGABYTE)

    @property
    def is_private(self) -> bool:
        """A further name means a proxy, through which other machines reach even a server on loopback."""
        return all(map(is_loopback, (self.host, *self.names)))

    def answers(self, host_header: str) -> bool:
        """Another site can point a name of its own at this server, but a bare address is never its own."""
        if (name := _name_in(host_header)) is None:
            return False
        if is_loopback(name) or name in self.names:
            return True
        return not is_loopback(self.host) and (bool(_address(name)) or name in (self.host, _machine()))

    def address(self, port: int) -> str:
        address = _address(self.host)
        host = _machine() if address and address.is_unspecified else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def entrance(self, port: int) -> str:
        """The address to open first. Browsers send no fragment, so the token reaches no log and no referrer."""
        return self.address(port) + (f"login#{self.token}" if self.token else "")


def _machine() -> str:
    return socket.gethostname().lower()
