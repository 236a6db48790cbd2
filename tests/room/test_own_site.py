"""The real app with Streamlit's routes, called in this process. Streamlit's look-ups are mocks: nothing is sent."""

from unittest.mock import Mock

import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect
from streamlit import config, net_util
from streamlit.runtime import Runtime

from core.ui import server
from core.workspace.launch import Launch

OWN, PUBLIC = "127.0.0.1:8501", "https://demo.example.org"
PRIVATE = {}
IN_A_ROOM = {"shared": True, "address": "192.168.1.20"}
PROXIED = {"shared": True, "public_url": PUBLIC}


@pytest.fixture
def look_up(monkeypatch):
    mock = Mock(return_value=None)
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, mock)
    return mock


@pytest.fixture
def serving(look_up, model, monkeypatch):
    """Streamlit keeps its runtime and its settings in globals, which are put back afterwards."""
    monkeypatch.setattr(Runtime, "_instance", None)
    for name in ("_config_options", "_main_script_path", "_server_mode"):
        monkeypatch.setattr(config, name, getattr(config, name))
    return lambda options: TestClient(server.app_of(Launch(str(model), **options)))


def is_answered(client, host, origin):
    """As a request, and as a WebSocket."""
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    is_healthy = client.get("/_stcore/health", headers=headers).status_code == 200
    try:
        with client.websocket_connect("/_stcore/stream", headers=headers):
            return is_healthy, True
    except WebSocketDisconnect:
        return is_healthy, False


@pytest.mark.parametrize(
    ("options", "own_pages"),
    [
        (PRIVATE, [("localhost:9000", "http://localhost:9000")]),  # through a forwarded port
        (IN_A_ROOM, [("192.168.1.20:8501", "http://192.168.1.20:8501")]),
        (PROXIED, [("demo.example.org", PUBLIC), (OWN, PUBLIC)]),
    ],
)
def test_other_sites_are_refused_without_a_look_up(serving, look_up, options, own_pages):
    others = [(OWN, origin) for origin in ("https://other.test", "http://localhost:3000", "null", f"{PUBLIC}.test")]
    with serving(options) as client:
        for host, origin in [(OWN, None), (OWN, f"http://{OWN}"), *own_pages]:
            assert is_answered(client, host, origin) == (True, True), origin
        for host, origin in [*others, ("other.test", "http://other.test"), ("[", None)]:
            assert is_answered(client, host, origin) == (False, False), origin
    look_up.assert_not_called()


def test_streamlit_alone_would_look_the_address_up(serving, look_up, monkeypatch):
    monkeypatch.setattr(server.OwnSiteOnly, "_refusal", lambda self, headers: None)
    with serving(PRIVATE) as client:
        is_answered(client, OWN, "https://other.test")
    look_up.assert_called()
