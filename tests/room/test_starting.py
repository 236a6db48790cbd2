import socket
import sys

import pytest

from core import DubioError
from core.room import access, addresses
from core.ui import server
from core.workspace.launch import Launch


@pytest.fixture
def launched(dubio, monkeypatch):
    """What `dubio app` would tell its server."""

    def run(*arguments):
        def start(*command, env=None):
            raise InterruptedError((env or command[-1])["DUBIO_LAUNCH"])

        monkeypatch.setattr("os.execve", start)
        monkeypatch.setattr("subprocess.run", start)
        monkeypatch.setenv("DUBIO_LAUNCH", dubio(*arguments).err.removeprefix("dubio: "))
        return Launch.current()

    return run


def test_visitors_are_sent_to_the_shared_address_or_the_proxy_with_a_new_secret_each_time(launched):
    direct, proxied = launched("--share", "LocalHost"), launched("--public-url", "HTTPS://Demo.example.org:443/")
    assert access.join_link(direct) == f"http://localhost:{direct.port}/join"
    assert access.join_link(proxied) == "https://demo.example.org/join" and proxied.address == "127.0.0.1"
    assert proxied.hosts == ["127.0.0.1", "localhost", "demo.example.org"]
    assert len(direct.secret) == 32 and direct.secret != proxied.secret and not launched("app").shared


def test_an_app_that_is_not_shared_has_the_server_that_refuses_other_sites(dubio, monkeypatch):
    def start(*arguments, env=None):
        raise InterruptedError(arguments[0 if env else 1][-1])

    monkeypatch.setattr("os.execve", start)
    monkeypatch.setattr("subprocess.run", start)
    assert "core.ui.server" in dubio("app").err


def test_without_a_secret_nobody_is_the_presenter():
    launch = Launch(shared=True)
    assert not access.is_secret("", launch) and not access.is_presenter(
        dict([access.presenters_cookie(launch)]), launch
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--share http://127.0.0.1:8501", "--public-url"),
        ("--public-url demo.example.org", "such as https://"),
        ("--public-url https://example.org/dubio", "cannot have a path"),
        ("--public-url https://example.org:port", "not a URL"),
        ("--share 127.0.0.1 --port 70000", "Cannot listen"),
        ("--share 127.0.0.1", "could be guessed"),
    ],
)
def test_what_cannot_be_shared_is_refused(dubio, monkeypatch, arguments, cause):
    monkeypatch.setenv(access.SECRET_VARIABLE, "short")
    result = dubio(*arguments.split())
    assert result.status == 2 and cause in result.err


def test_an_address_is_chosen_only_if_there_is_no_other(monkeypatch):
    monkeypatch.setattr(addresses, "network_addresses", lambda: ["192.168.1.20"])
    assert addresses.shared_address(addresses.AUTO) == "192.168.1.20"
    monkeypatch.setattr(addresses, "network_addresses", lambda: ["192.168.1.20", "10.8.0.2"])
    with pytest.raises(DubioError, match=r"192\.168\.1\.20 and 10\.8\.0\.2"):
        addresses.shared_address(addresses.AUTO)


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")
def test_the_presenter_keeps_loopback_on_a_port_that_is_free_on_both(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(addresses, "FIRST_PORT", taken.getsockname()[1])
        port = addresses.free_port("127.0.0.2", None)
        assert port > addresses.FIRST_PORT
    first, second = addresses.listening("127.0.0.2", port)
    with first, second:
        assert [first.getsockname(), second.getsockname()] == [("127.0.0.2", port), ("127.0.0.1", port)]


@pytest.mark.parametrize("opens_browser", [True, False])
def test_a_terminal_shows_the_secret_only_if_no_browser_gets_it(monkeypatch, capsys, opens_browser):
    launch = Launch(shared=True, secret=access.new_token())
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(server, "_open_in_browser", lambda link: link.endswith(launch.secret))
    server.announce(launch, opens_browser)
    shown = capsys.readouterr().out
    assert (launch.secret in shown) != opens_browser
    if opens_browser:
        with open(shown.partition(" is in ")[2].strip()) as file:
            assert file.read().strip() == access.presenters_link(launch, "http://127.0.0.1:8501")
