"""What the phones' routes and the presenter's have in common."""

import functools
from collections.abc import Awaitable, Callable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from ..errors import DubioError
from .rates import TooMany
from .wall import NotThere

Endpoint = Callable[[Request], Awaitable[Response]]

# A page of another site cannot set a header without asking first, and nothing here says yes.
OWN_PAGE_HEADER = "X-Dubio"

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",  # under no-referrer, some browsers give "null" as the Origin of a POST
    "X-Content-Type-Options": "nosniff",
}


class Forbidden(DubioError):
    """The browser is not known to be allowed this."""


def refusal(error: DubioError) -> Response:
    if isinstance(error, TooMany):
        return JSONResponse({"error": str(error)}, 429, {"Retry-After": str(error.seconds)})
    return JSONResponse({"error": str(error)}, {Forbidden: 403, NotThere: 404}.get(type(error), 400))


def guarded(respond: Endpoint) -> Endpoint:
    """Make a refusal one message, let only dubio's own pages change anything, and keep responses out of caches."""

    @functools.wraps(respond)
    async def endpoint(request: Request) -> Response:
        try:
            if request.method not in ("GET", "HEAD") and OWN_PAGE_HEADER not in request.headers:
                raise Forbidden(f"A request that changes something needs the header {OWN_PAGE_HEADER}.")
            response = await respond(request)
        except DubioError as error:
            response = refusal(error)
        except ClientDisconnect:
            response = refusal(DubioError("The upload was cut off."))
        response.headers.update(_HEADERS)
        return response

    return endpoint


def photo_response(photo: bytes | None) -> Response:
    if photo is None:
        raise NotThere("That post has no photo.")
    return Response(photo, media_type="image/jpeg")


def set_cookie(response: Response, request: Request, name: str, value: str) -> None:
    """For as long as the browser runs, and out of the reach of scripts and other sites."""
    response.set_cookie(name, value, httponly=True, samesite="lax", secure=request.url.scheme == "https")
