"""Where the app listens, and the address that it gives to visitors."""

import ipaddress
import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

from ..errors import DubioError
from ..workspace.launch import FIRST_PORT, LOOPBACK

AUTO = "auto"  # what --share means without an address
PORTS_TRIED = 100
_DEFAULT_PORTS = {"http": 80, "https": 443}


def network_addresses() -> list[str]:
    """This machine's addresses in private networks. Asking the system sends nothing anywhere."""
    import psutil

    states = psutil.net_if_stats()
    found = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in states and states[name].isup
    ]
    return [str(each) for each in found if each.is_private and not each.is_loopback and not each.is_link_local]


def shared_address(given: str) -> str:
    """The address that `--share` names, or the only one that it can mean."""
    if "/" in given:
        raise DubioError("--share takes an address alone, such as 192.168.1.20. A proxy's URL goes to --public-url.")
    if given != AUTO and given.strip("0.: "):
        return given.strip().lower()
    found = network_addresses()
    if given == AUTO and len(found) == 1:
        return found[0]
    choice = f": this machine has {' and '.join(found)}" if found else ", such as 192.168.1.20"
    raise DubioError(f"--share needs the address that visitors will type{choice}.")


def public_url(given: str) -> str:
    """`given` as browsers write an origin."""
    try:
        parts = urlsplit(given.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError as error:
        raise DubioError(f"--public-url {given} is not a URL: {error}.") from error
    if parts.scheme not in _DEFAULT_PORTS or not host or ":" in host or parts.username:
        raise DubioError("--public-url needs the URL that visitors will open, such as https://demo.example.org.")
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise DubioError("--public-url cannot have a path. Give the app a host name or a port of its own.")
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}")


def listening(address: str, port: int) -> list[socket.socket]:
    """Sockets on `address` and on loopback, but on none of the machine's other networks."""
    try:
        with ExitStack() as opened:
            hosts = dict.fromkeys([socket.gethostbyname(address), LOOPBACK])
            sockets = [opened.enter_context(socket.create_server((host, port))) for host in hosts]
            opened.pop_all()
    except (OSError, OverflowError, UnicodeError) as error:
        raise DubioError(f"Cannot listen on {address}, port {port or 'any'}: {error}.") from error
    return sockets


def free_port(address: str, asked: int | None) -> int:
    """`asked`, or else the first port that is free both on `address` and on loopback."""

    def tried(port: int) -> int:
        for each in listening(address, port):
            each.close()
        return port

    if asked:
        return tried(asked)
    tried(0)  # an address that is not this machine's fails on every port
    for port in range(FIRST_PORT, FIRST_PORT + PORTS_TRIED):
        try:
            return tried(port)
        except DubioError:
            continue
    raise DubioError(f"The {PORTS_TRIED} ports from {FIRST_PORT} on are taken. Name another with --port.")
