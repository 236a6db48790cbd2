"""The app's server: Streamlit's pages, and the room's routes beside them if it is shared. `dubio app` runs it.

`streamlit run` can put no check in front of the pages, and listens on one address. A presenter needs two: one for the
audience, and loopback for the camera.
"""

import sys
import webbrowser
from contextlib import suppress
from threading import Thread

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from starlette.routing import Route
from streamlit.web.bootstrap import load_config_options

from ..errors import DubioError
from ..limits import MB
from ..room.access import join_link, presenters_link
from ..room.addresses import listening
from ..room.own_site import OwnSiteOnly
from ..storage.paths import ROOT
from ..workspace.launch import Launch
from ..workspace.scratch import scratch_space

SHARED_MESSAGE_BYTES = 4 * MB  # a page sends its widgets' values this way, and never a file
LAST_ANSWERS = 2  # seconds that requests get to finish once the server is told to stop


def _room(launch: Launch) -> tuple[list[Route], list[Middleware]]:
    """Its imports take seconds, which an app that is not shared need not wait for."""
    from ..inference.predictor import Predictor
    from ..room.answering import AnswerQueue
    from ..room.gate import Gate
    from ..room.phone_routes import Phones
    from ..room.presenter_routes import Presenter
    from ..room.room import ROOM

    predictor = Predictor.load(launch.model)
    fusion = predictor.model.method.fusion
    routes = [*Phones(ROOM, AnswerQueue(predictor), fusion).routes(), *Presenter(ROOM, launch, fusion).routes()]
    return routes, [Middleware(Gate, launch=launch)]


def app_of(launch: Launch) -> st.App:
    """It reads .streamlit/config.toml beside app.py, as `streamlit run` does."""
    routes, middleware = _room(launch) if launch.shared else ([], [])
    app = st.App(ROOT / "app.py", routes=routes, middleware=[Middleware(OwnSiteOnly, launch=launch), *middleware])
    load_config_options(
        {
            "server.port": launch.port,
            "server.allowedHosts": launch.hosts,
            "server.corsAllowedOrigins": [launch.visitors_url],  # for a proxy that passes on another Host
        }
    )
    return app


def announce(launch: Launch, may_open_browser: bool) -> None:
    if launch.shared:
        _announce_room(launch, may_open_browser)
        return
    print(f"\n  dubio is at {launch.own_url}\n  Press Ctrl+C to stop it.\n", flush=True)
    if may_open_browser:
        _open_in_browser(launch.own_url)


def _announce_room(launch: Launch, may_open_browser: bool) -> None:
    """A laptop's terminal may be on the projector, so it shows the secret only if no browser can be given it."""
    own_link = presenters_link(launch, launch.own_url)
    links = [own_link, *([presenters_link(launch, launch.public_url)] if launch.public_url else [])]
    print(f"\n  Visitors' phones: {join_link(launch)}\n  The whole app:    {launch.visitors_url}")
    is_opened = may_open_browser and _open_in_browser(own_link)
    if is_opened and sys.stdout.isatty():
        file = scratch_space().root / "presenter.txt"
        file.write_text("\n".join(links) + "\n", encoding="utf-8")
        print(f"  Your browser opens as the presenter. The secret link for another is in {file}\n", flush=True)
    else:
        for link in links:
            print(f"  Presenter:        {link}")
        print("  Keep the presenter's link to yourself, and off the projector.\n", flush=True)


def _open_in_browser(link: str) -> bool:
    """Returns whether there is a browser. Some return only once they are closed, so a thread waits for it."""
    try:
        Thread(target=webbrowser.get().open, args=(link,), daemon=True).start()
    except webbrowser.Error:
        return False
    return True


def serve(launch: Launch) -> None:
    app = app_of(launch)
    sockets = listening(launch.address, launch.port)
    announce(launch, may_open_browser=not st.get_option("server.headless"))
    settings = uvicorn.Config(
        app,
        access_log=False,  # it would hold the presenter's link
        log_level="warning",
        timeout_graceful_shutdown=LAST_ANSWERS,
        ws_max_size=SHARED_MESSAGE_BYTES if launch.shared else st.get_option("server.maxMessageSize") * MB,
        ws_per_message_deflate=False,
    )
    uvicorn.Server(settings).run(sockets)


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            serve(Launch.current())
    except DubioError as error:
        print(f"dubio: {error}", file=sys.stderr)
        sys.exit(2)
