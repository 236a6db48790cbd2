"""A click or a tick that left the browser before the server's last change had arrived there."""

from copy import deepcopy

import pytest

from core.ui import url
from tests.support import make_predictions
from tests.ui.test_pages import add, checked, fresh_app, labelled, own_model, prose, visit  # noqa: F401


def late_request(app):
    """Returns a function that runs `app` with the URL and the widgets' values that the browser has now."""
    link, widgets = deepcopy(app.query_params), app._tree.get_widget_states()

    def send(is_url_late=True):
        if is_url_late:
            app.query_params = deepcopy(link)
        assert not app._run(widgets).exception

    return send


def data_shown(app):
    return labelled(app.selectbox, "Data").value


@pytest.mark.parametrize("is_url_late", [True, False])
def test_data_that_was_just_added_stays_chosen(home, table, is_url_late):
    name = add(home, table)
    app = visit("Polarity", data="MVSA-Single (shipped)", where="label=neutral")
    send_late = late_request(app)
    app.session_state["added data"] = name
    checked(app)
    for _ in range(2):
        send_late(is_url_late)
        assert data_shown(app) == name and "Shipped with dubio" not in prose(app)
        assert "where" not in app.query_params and name in app.query_params["data"]
    checked(labelled(app.selectbox, "Data").set_value("MVSA-Single (shipped)"))
    assert "Shipped with dubio" in prose(app)


@pytest.mark.usefixtures("own_model")
def test_so_do_predictions_that_were_just_added(home, table, tmp_path, dubio):
    dubio("evaluate", table, "--predictions", make_predictions(table, tmp_path / "mine.csv"))
    name = add(home, table)
    cases, calibration = visit("Cases", data=name, model="model"), visit("Calibration", data=name, models="model")
    for app in (cases, calibration):
        send_late = late_request(app)
        app.session_state["added model"] = "mine"
        checked(app)
        send_late()
    assert labelled(cases.selectbox, "Model").value == "mine" and calibration.multiselect[0].value == ["mine"]


def test_a_late_url_does_not_undo_a_choice_but_back_does(monkeypatch):
    app = visit("Polarity", data="MVSA-Single (shipped)")
    earlier = deepcopy(app.query_params)
    checked(labelled(app.selectbox, "Data").set_value("MVSA-Multiple (shipped)"))
    app.query_params = deepcopy(earlier)
    assert data_shown(checked(app)) == "MVSA-Multiple (shipped)"
    with monkeypatch.context() as going_back:
        going_back.setattr(url, "_has_followed_link", lambda: True)
        app.query_params = deepcopy(earlier)
        assert data_shown(checked(app)) == "MVSA-Single (shipped)"
    assert data_shown(checked(app)) == "MVSA-Single (shipped)"
