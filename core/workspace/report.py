"""The noted posts as one HTML file that needs nothing else."""

import jinja2

from ..data.dataset import Dataset
from ..data.pictures import picture_bytes
from ..data.posts import Post
from ..data.texts import as_displayed
from ..errors import DubioError
from ..evaluation.runs import Run
from ..figures.printed import data_uri, to_file
from ..figures.simplex import simplex_chart
from ..inference.prediction import Prediction
from .notes import Note

_TEMPLATE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Case notes: {{ name }}</title>
<style>
body { font: 16px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
section { border-top: 1px solid #ccc; padding: 1rem 0; break-inside: avoid }
img { max-height: 220px; max-width: 100%; margin-right: 1rem; vertical-align: top }
p { white-space: pre-wrap; overflow-wrap: anywhere; margin: .4rem 0 }
</style>
<h1>Case notes: {{ name }}</h1>
<p>{{ cases | length }} post(s){{ ", with the answers of " + model if model }}.</p>
{% for case in cases %}<section>
<h2>{{ case.key }}{{ " \u2605" if case.note.bookmarked }}</h2>
<p dir="auto">{{ case.text }}</p>
{% for alt, source in case.pictures.items() %}<img alt="{{ alt }}" src="{{ source }}">{% endfor %}
{% for name, cell in case.cells.items() %}<p dir="auto"><b>{{ name }}:</b> {{ cell }}</p>{% endfor %}
{% if case.problem %}<p><b>Problem:</b> {{ case.problem }}</p>{% endif %}
{% if case.prediction.label %}<p><b>Answer:</b> {{ case.prediction.headline }}
{{- ", risk " + case.prediction.risk_in_words }}
{{- " for " + case.prediction.label if not case.prediction.lean }}
{{- ", rule " + case.prediction.rule if case.prediction.rule }}</p>{% endif %}
{% if case.labels %}<p><b>Labels:</b> {{ case.labels }}</p>{% endif %}
{% for role, label in case.note.corrections.items() %}
<p><b>Corrected {{ role | replace("_", " ") }}:</b> {{ label }}</p>{% endfor %}
{% if case.note.comment %}<p dir="auto"><b>Note:</b> {{ case.note.comment }}</p>{% endif %}
</section>{% endfor %}
</html>
"""


def _pictures(post: Post, prediction: Prediction) -> tuple[dict[str, str], str | None]:
    pictures, problem = {}, post.error
    try:
        if post.image:
            pictures["The post's picture"] = data_uri(picture_bytes(post.image.open(), "JPEG"), "jpeg")
    except DubioError as error:
        problem = str(error)
    for title, opinion in (("Text opinion", prediction.text), ("Picture opinion", prediction.image)):
        if opinion:
            pictures[title] = data_uri(to_file(simplex_chart(list(opinion.evidence.values()), title), "svg"), "svg+xml")
    return pictures, problem


def notes_report(dataset: Dataset, notes: dict[str, Note], run: Run | None) -> bytes:
    cases = []
    for (key, note), post in zip(notes.items(), dataset.posts(list(notes)), strict=True):
        prediction = Prediction.from_row(run.table.loc[key].to_dict()) if run else Prediction(post.id)
        pictures, problem = _pictures(post, prediction)
        about = {"key": key, "text": as_displayed(post.text), "labels": dataset.describe_labels(key), "note": note}
        cases.append(
            about
            | {"cells": dataset.own_cells(key), "prediction": prediction, "pictures": pictures, "problem": problem}
        )
    template = jinja2.Environment(autoescape=True).from_string(_TEMPLATE)
    return template.render(name=dataset.name, model=run and run.title, cases=cases).encode()
