"""How does a post become two opinions, and two opinions one answer?"""

from core.ui.shell import choose_view, section, start_page
from core.ui.views import method

VIEWS = {"Architecture and terms": method.overview, "Opinions and fusion": method.fusion, "The HUC loss": method.huc}


@section
def body() -> None:
    VIEWS[choose_view(list(VIEWS), "topic")]()


start_page("How it works")
body()
