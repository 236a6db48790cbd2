"""What every request passes first, whether or not the app is shared: it has to be for this app, and from its pages."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ..workspace.launch import Launch

_UNKNOWN_HOST = "dubio does not answer to this host name. Behind a proxy, start it with --public-url."
_UNKNOWN_ORIGIN = "dubio answers only its own pages. Behind a proxy, start it with --public-url."


class OwnSiteOnly:
    """ASGI middleware that refuses an unknown Host, and the Origin of any other site.

    Streamlit's own check would accept a page from any port of this machine. Before it refused another, it would look
    up the machine's external address on the internet.
    """

    def __init__(self, app: ASGIApp, launch: Launch) -> None:
        self._app, self._launch = app, launch

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or (refusal := self._refusal(Headers(scope=scope))) is None:
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await refusal(scope, receive, send)

    def _refusal(self, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if not self._is_known(host):
            return PlainTextResponse(_UNKNOWN_HOST, 400)
        # A link or a program sends no Origin. A proxy may pass on a Host of its own, but leaves the visitor's Origin.
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}", self._launch.visitors_url):
            return JSONResponse({"error": _UNKNOWN_ORIGIN}, 403)
        return None

    def _is_known(self, host: str) -> bool:
        try:
            return urlsplit(f"//{host}").hostname in self._launch.hosts
        except ValueError:
            return False
