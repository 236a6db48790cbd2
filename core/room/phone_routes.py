"""The phone's page and all that it may ask.

It is a plain page of a few kilobytes. A Streamlit page would cost each phone megabytes of scripts, and the server a
session and a run for each tap, on the cores that the model needs.
"""

import asyncio
from collections.abc import Awaitable, Callable

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from ..data.pictures import LONGEST_ASPECT, READING_SIDE
from ..data.posts import Post
from ..errors import DubioError
from ..figures.colours import LABEL_COLOURS
from ..limits import PHONE_PHOTO_BYTES, PHONE_TEXT_CHARACTERS
from ..storage.paths import ASSETS
from ..words import Fusion
from .access import JOIN_PATH, visitor_of
from .answering import AnswerQueue
from .posts import Answered, phone_post
from .rates import RateLimit
from .room import Room
from .views import post_view, shortened, verdict_view
from .vote import Vote
from .wall import NotThere
from .web import Forbidden, guarded, photo_response

UPLOAD_PATIENCE = 60  # seconds for which an upload may hold its place in the queue
LISTED_CHARACTERS = 60


def room_asset(*names: str) -> str:
    """Files of assets/room, one after the other."""
    return "\n".join((ASSETS / "room" / name).read_text(encoding="utf-8") for name in names)


def _file(path: str, content: str | bytes, media_type: str) -> Route:
    async def respond(request: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(JOIN_PATH + path, guarded(respond))


def _files() -> list[Route]:
    page = jinja2.Template(room_asset("phone.html"), autoescape=True).render(
        colours=LABEL_COLOURS,
        characters=PHONE_TEXT_CHARACTERS,
        photo_bytes=PHONE_PHOTO_BYTES,
        short_side=READING_SIDE,
        long_side=LONGEST_ASPECT * READING_SIDE,
    )
    return [
        *(_file(path, page, "text/html") for path in ("", "/")),
        _file("/phone.js", room_asset("shared.js", "phone.js"), "text/javascript"),
        _file("/phone.css", room_asset("shared.css", "phone.css"), "text/css"),
        _file("/icon.png", (ASSETS / "icon.png").read_bytes(), "image/png"),
    ]


async def _uploaded_post(request: Request) -> Post:
    try:
        async with asyncio.timeout(UPLOAD_PATIENCE), request.form(max_files=1, max_fields=2) as form:
            text, photo = form.get("text", ""), form.get("photo")
            if not isinstance(text, str) or isinstance(photo, str):
                raise DubioError("A post has a field `text` and a file `photo`.")
            data = await photo.read() if isinstance(photo, UploadFile) else None
    except TimeoutError as error:
        raise DubioError("The upload took too long. Try again, perhaps without the photo.") from error
    return await run_in_threadpool(phone_post, text, data)


class Phones:
    """Every answer is about the visitor who asks, or about the post that the presenter has put to the vote."""

    def __init__(self, room: Room, answers: AnswerQueue, fusion: Fusion) -> None:
        self._room, self._answers, self._fusion = room, answers, fusion
        self._posts = RateLimit(burst=5, interval=4)
        self._requests = RateLimit(burst=60, interval=0.25)

    def routes(self) -> list[Route]:
        return [
            *_files(),
            self._route("GET", "/state", self._state),
            self._route("POST", "/answer", self._answer),
            self._route("GET", "/answer", self._last_answer),
            self._route("GET", "/answer/{id}/photo", self._own_photo),
            self._route("PUT", "/wall/{id}", self._send),
            self._route("DELETE", "/wall/{id}", self._take_back),
            self._route("GET", "/vote/{id}/photo", self._vote_photo),
            self._route("PUT", "/vote/{id}/{label}", self._cast),
        ]

    def _route(self, method: str, path: str, respond: Callable[[Request, str], Awaitable[Response]]) -> Route:
        async def for_visitor(request: Request) -> Response:
            visitor = visitor_of(request.cookies)
            if visitor is None:
                raise Forbidden("This page needs a cookie to tell your posts from others'. Allow it, and reload.")
            self._requests.check(visitor)
            return await respond(request, visitor)

        return Route(JOIN_PATH + path, guarded(for_visitor), methods=[method])

    async def _state(self, request: Request, visitor: str) -> Response:
        wall, vote = self._room.wall, self._room.vote
        held = wall.held_for(visitor)
        state = {
            "isReady": self._answers.is_ready,
            "held": held.id if held else None,
            "wasRemoved": wall.was_removed(visitor),
            "isWallOpen": wall.is_open,
            "sent": [{"id": own.id, "text": shortened(own.text, LISTED_CHARACTERS)} for own in wall.sent_by(visitor)],
            "vote": post_view(vote.post) | {"ballot": vote.ballot_of(visitor)} if vote and vote.is_open else None,
        }
        return JSONResponse(state)

    def _answer_response(self, post: Answered) -> Response:
        verdict = verdict_view(post.prediction, self._fusion)
        return JSONResponse({"post": post_view(post), "verdict": verdict, "prediction": post.prediction.to_dict()})

    async def _answer(self, request: Request, visitor: str) -> Response:
        with self._answers.place_for(visitor):
            self._posts.check(visitor)
            answered = await asyncio.wrap_future(self._answers.submit(await _uploaded_post(request)))
        self._room.wall.hold(visitor, answered)
        return self._answer_response(answered)

    def _held(self, visitor: str, post_id: str | None = None) -> Answered:
        held = self._room.wall.held_for(visitor)
        if held is None or post_id not in (None, held.id):
            raise NotThere("You have no such post.")
        return held

    async def _last_answer(self, request: Request, visitor: str) -> Response:
        return self._answer_response(self._held(visitor))

    async def _own_photo(self, request: Request, visitor: str) -> Response:
        return photo_response(self._held(visitor, request.path_params["id"]).photo)

    async def _send(self, request: Request, visitor: str) -> Response:
        self._room.wall.send(visitor, request.path_params["id"])
        return await self._state(request, visitor)

    async def _take_back(self, request: Request, visitor: str) -> Response:
        self._room.wall.take_back(visitor, request.path_params["id"])
        return await self._state(request, visitor)

    def _open_vote(self, request: Request) -> Vote:
        """A ballot names its vote, so that a late tap never counts for the next post."""
        vote = self._room.vote
        if vote is None or not vote.is_open or vote.post.id != request.path_params["id"]:
            raise NotThere("That vote is over.")
        return vote

    async def _vote_photo(self, request: Request, visitor: str) -> Response:
        return photo_response(self._open_vote(request).post.photo)

    async def _cast(self, request: Request, visitor: str) -> Response:
        self._open_vote(request).cast(visitor, request.path_params["label"])
        return await self._state(request, visitor)
