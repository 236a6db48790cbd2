"""The presenter's link, and all that the presenter's screen may ask."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from ..words import Fusion
from ..workspace.launch import Launch
from .access import PRESENTER_PATH, is_presenter, is_secret, presenters_cookie
from .room import Room
from .views import dots_view, post_view, verdict_view, vote_view
from .vote import Vote
from .wall import NotThere, wall_zip
from .web import Endpoint, Forbidden, guarded, photo_response, set_cookie

ROOM_PAGE = "/Room"


class Presenter:
    def __init__(self, room: Room, launch: Launch, fusion: Fusion) -> None:
        self._room, self._launch, self._fusion = room, launch, fusion

    def routes(self) -> list[Route]:
        return [
            Route(PRESENTER_PATH, guarded(self._enter)),
            self._route("GET", "/wall", self._wall),
            self._route("DELETE", "/wall", self._clear),
            self._route("PUT", "/pause", self._pause),
            self._route("DELETE", "/pause", self._pause),
            self._route("GET", "/wall.zip", self._saved),
            self._route("GET", "/wall/{id}", self._post),
            self._route("DELETE", "/wall/{id}", self._remove),
            self._route("GET", "/wall/{id}/photo", self._photo),
            self._route("GET", "/vote", self._vote),
            self._route("GET", "/vote/{id}/photo", self._vote_photo),
        ]

    def _route(self, method: str, path: str, respond: Endpoint) -> Route:
        async def for_presenter(request: Request) -> Response:
            if not is_presenter(request.cookies, self._launch):
                raise Forbidden("This is for the presenter. If that is you, open the presenter's link again.")
            return await respond(request)

        return Route(PRESENTER_PATH + path, guarded(for_presenter), methods=[method])

    async def _enter(self, request: Request) -> Response:
        """A redirect, so that the secret never stands in the address bar, nor comes back with Back."""
        if not is_secret(request.query_params.get("key", ""), self._launch):
            return PlainTextResponse("This is not the presenter's link. The app makes a new one when it starts.", 403)
        response = RedirectResponse(ROOM_PAGE, 303)
        set_cookie(response, request, *presenters_cookie(self._launch))
        return response

    async def _wall(self, request: Request) -> Response:
        wall = self._room.wall
        return JSONResponse({"isOpen": wall.is_open, "dots": dots_view(wall.posts())})

    async def _clear(self, request: Request) -> Response:
        self._room.wall.clear()
        return await self._wall(request)

    async def _pause(self, request: Request) -> Response:
        self._room.wall.is_open = request.method == "DELETE"
        return await self._wall(request)

    async def _saved(self, request: Request) -> Response:
        if not (posts := self._room.wall.posts()):
            raise NotThere("The wall is empty, so there is nothing to save.")
        headers = {"Content-Disposition": 'attachment; filename="wall.zip"'}
        return Response(await run_in_threadpool(wall_zip, posts), headers=headers, media_type="application/zip")

    async def _post(self, request: Request) -> Response:
        post = self._room.wall.post(request.path_params["id"])
        return JSONResponse({"post": post_view(post), "verdict": verdict_view(post.prediction, self._fusion)})

    async def _remove(self, request: Request) -> Response:
        self._room.wall.remove(request.path_params["id"])
        return await self._wall(request)

    async def _photo(self, request: Request) -> Response:
        return photo_response(self._room.wall.post(request.path_params["id"]).photo)

    def _current_vote(self) -> Vote:
        if (vote := self._room.vote) is None:
            raise NotThere("There is no vote.")
        return vote

    async def _vote(self, request: Request) -> Response:
        return JSONResponse(vote_view(self._current_vote(), self._room.hides_results))

    async def _vote_photo(self, request: Request) -> Response:
        return photo_response(self._current_vote().post.photo)
