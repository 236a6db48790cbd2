"""What a visitor's requests pass in a shared app, whether they are for a phone's page or for Streamlit's."""

import asyncio

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..limits import PHONE_PHOTO_BYTES, VISITOR_UPLOAD_BYTES, size
from ..workspace.launch import Launch
from .access import JOIN_PATH, VISITOR_COOKIE, is_presenter, new_token, visitor_of
from .rates import RateLimit, TooMany
from .web import refusal, set_cookie

FORM_BYTES = 64 * 1024  # what a form may have besides its file


class Gate:
    """ASGI middleware that gives each browser its token, and limits what a visitor sends."""

    def __init__(self, app: ASGIApp, launch: Launch) -> None:
        self._app, self._launch = app, launch
        self._uploads = RateLimit(burst=10, interval=4)
        self._page_events = RateLimit(burst=60, interval=0.25)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope)
            if response := self._refusal(request):
                await response(scope, receive, send)
            else:
                await self._app(scope, receive, self._with_token(request, send))
        elif scope["type"] == "websocket":
            await self._app(scope, self._paced(HTTPConnection(scope), receive), send)
        else:
            await self._app(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        """Decided from the headers, before any of the body is read."""
        if is_presenter(request.cookies, self._launch):
            return None
        if "transfer-encoding" in request.headers:
            return JSONResponse({"error": "An upload has to state its length."}, 411)
        length, is_phone = int(request.headers.get("content-length", 0)), request.scope["path"].startswith(JOIN_PATH)
        limit = PHONE_PHOTO_BYTES if is_phone else VISITOR_UPLOAD_BYTES
        if length > limit + FORM_BYTES:
            return JSONResponse({"error": f"The upload is above the limit of {size(limit)}."}, 413)
        try:
            if length and not is_phone:  # a phone's posts have a limit of their own
                self._uploads.check(visitor_of(request.cookies) or "")
        except TooMany as error:
            return refusal(error)
        return None

    def _with_token(self, request: Request, send: Send) -> Send:
        """Only a page brings a new token. Its scripts and pictures load side by side, and would each bring another."""
        if visitor_of(request.cookies):
            return send

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    set_cookie(carrier := Response(), request, VISITOR_COOKIE, new_token())
                    headers.append("set-cookie", carrier.headers["set-cookie"])
            await send(message)

        return sending

    def _paced(self, connection: HTTPConnection, receive: Receive) -> Receive:
        """Each click on a Streamlit page runs it again. A visitor's are held back past their rate, and none is lost."""
        if is_presenter(connection.cookies, self._launch):
            return receive
        visitor = visitor_of(connection.cookies) or ""

        async def receiving() -> Message:
            message = await receive()
            while message["type"] == "websocket.receive" and (seconds := self._page_events.delay(visitor)):
                await asyncio.sleep(seconds)
            return message

        return receiving
