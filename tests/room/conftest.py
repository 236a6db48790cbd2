from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient

from core import Predictor
from core.room.access import presenters_link
from core.room.answering import AnswerQueue
from core.room.gate import Gate
from core.room.own_site import OwnSiteOnly
from core.room.phone_routes import Phones
from core.room.presenter_routes import Presenter
from core.room.room import Room
from core.workspace.launch import Launch


@pytest.fixture
def app(model):
    """The room's routes with the tiny model, called in this process. One route stands for Streamlit's uploads."""
    launch, room, predictor = Launch(shared=True, secret="a secret for the tests"), Room(), Predictor.load(model)
    fusion = predictor.model.method.fusion
    routes = [*Phones(room, AnswerQueue(predictor), fusion).routes(), *Presenter(room, launch, fusion).routes()]
    routes.append(Route("/upload", lambda request: Response(), methods=["PUT"]))
    served = Starlette(routes=routes, middleware=[Middleware(each, launch=launch) for each in (OwnSiteOnly, Gate)])

    def browser(link="/join"):
        client = TestClient(served, launch.own_url, headers={"X-Dubio": "1"}, follow_redirects=False)
        client.get(link)
        return client

    presenter = browser(presenters_link(launch, ""))
    return SimpleNamespace(launch=launch, room=room, predictor=predictor, browser=browser, presenter=presenter)
