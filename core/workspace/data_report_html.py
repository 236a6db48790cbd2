"""A data set's report as one HTML file, for a reader who does not use dubio."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

import jinja2
import pandas as pd

from ..analysis.groups import HASHTAG, NO_HASHTAG, Grouping, group_posts, our_name
from ..analysis.shares import ALL, Shares
from ..data.pictures import picture_bytes
from ..data.texts import as_displayed
from ..errors import DubioError
from ..figures import shares as figures
from ..figures.chart import Chart
from ..figures.printed import data_uri, to_file
from ..inference.prediction import Prediction
from ..storage.paths import ASSETS
from .data_report import Report

MOST_GROUPS, MOST_CONFLICTS = 40, 6
SHOWN_CHARACTERS, PICTURE_SIDE = 500, 360
LEAST_TAGGED = 0.2  # the share of posts that must have a hashtag, for hashtags to be the groups that nobody chose


def _picture_of(chart: Chart) -> str:
    return data_uri(to_file(chart, "svg"), "svg+xml")


def _rows(shares: Shares, names: list[str], groups: pd.Index) -> list[dict[str, Any]]:
    """For each of `groups`, its counts and the row of each share in `names`."""
    return [
        {"name": group, **shares.counts.loc[group], "shares": list(shares.table.loc[group].loc[names].itertuples())}
        for group in groups
    ]


def _likely_grouping(report: Report) -> Grouping | None:
    """The first own column that has a few categories, or else the hashtags if many posts have one."""
    dataset = report.dataset
    for name in dataset.own.of_kind("category"):
        if 2 <= len(dataset.own[name].distinct) <= min(MOST_GROUPS, len(dataset) / 2):
            return group_posts(dataset, name)
    hashtags = group_posts(dataset, our_name(dataset, HASHTAG))
    return hashtags if len(hashtags.members(NO_HASHTAG)) <= (1 - LEAST_TAGGED) * len(dataset) else None


def _groups(report: Report, names: list[str]) -> dict[str, Any] | None:
    is_chosen = report.grouping is not None and report.grouping.kind != "date"  # dates are shown as the trend
    if not (grouping := report.grouping if is_chosen else _likely_grouping(report)):
        return None
    shares = report.shares_by(grouping)
    largest = shares.counts["posts"].nlargest(MOST_GROUPS).index
    shown = shares.counts.index[shares.counts.index.isin(largest)]
    return {"by": grouping.by, "rows": _rows(shares, names, shown), "more": len(shares.counts) - len(shown)}


def _timeline(report: Report) -> Grouping | None:
    if report.timeline:
        return report.timeline
    if report.grouping and report.grouping.kind == "date":
        return report.grouping
    columns = report.dataset.own.of_kind("date")
    return group_posts(report.dataset, columns[0], report.period) if columns else None


def _trend(report: Report, names: list[str]) -> dict[str, Any]:
    try:
        timeline = _timeline(report)
    except DubioError as error:  # dates that nobody asked about must not cost the whole report
        return {"problem": str(error)}
    if timeline is None:
        return {"problem": "The data has no column of dates."}
    shares, starts = report.shares_by(timeline), pd.Series(timeline.starts, timeline.names)
    charts = {name: _picture_of(figures.trend_chart(shares, name, starts)) for name in names}
    return {"by": timeline.by, "charts": charts, "rows": _rows(shares, names, shares.counts.index)}


def _cards(report: Report, keys: list[str]) -> list[dict[str, Any]]:
    cards = []
    for key, post in zip(keys, report.dataset.posts(keys), strict=True):
        picture = None
        with suppress(DubioError):  # the card then names the problem, which the run has met too
            if post.image:
                small = post.image.open()
                small.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
                picture = data_uri(picture_bytes(small, "JPEG"), "jpeg")
        text = as_displayed(post.text)
        audited = report.audit.labels.reindex([key]).iloc[0].dropna().to_dict()
        note = report.notes.get(key)
        cards.append(
            {
                "key": key,
                "text": text[:SHOWN_CHARACTERS] + ("\u2026" if text[SHOWN_CHARACTERS:] else ""),
                "picture": picture,
                "prediction": Prediction.from_row(report.run.table.loc[key].to_dict()),
                "labels": audited or (note.corrections if note else {}),
                "note": note,
            }
        )
    return cards


def _sharpest_conflicts(report: Report) -> list[str]:
    """A text or a picture that was posted many times is shown once."""
    posts = report.dataset.frame.loc[report.conflicts, ["text", "image"]]
    return posts.drop_duplicates("text").drop_duplicates("image").index[:MOST_CONFLICTS].tolist()


def render(report: Report) -> str:
    overall, names = report.overall, figures.share_names(report.overall)
    keys = report.predictions.index
    noted = [key for key, note in report.notes.items() if (note.comment or note.bookmarked) and key in keys]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "percent": "{:.0%}".format}
    environment.tests["checked"] = lambda row: pd.notna(row.estimate)
    template = environment.from_string((ASSETS / "report.html").read_text("utf-8"))
    return template.render(
        report=report,
        filters=", ".join(filter(None, [*report.selection.texts(), report.among_name])),
        today=date.today().isoformat(),
        colours=figures.SHARE_COLOURS,
        interval=lambda row: figures.interval_in_words(row.low, row.high),
        names=names,
        all=_rows(overall, names, pd.Index([ALL]))[0],
        unread=int(report.predictions["label"].isna().sum()),
        chart=_picture_of(replace(figures.interval_chart(overall), title="")),
        table=figures.overall_table(overall),
        advice=figures.advice_in_words(overall),
        accuracy=figures.accuracy_in_words(report.accuracy),
        groups=_groups(report, names),
        trend=_trend(report, names),
        conflicts=_cards(report, _sharpest_conflicts(report)),
        notes=_cards(report, noted),
    )
