"""Small figures as HTML."""

from collections.abc import Mapping

from .colours import GREY, LABEL_COLOURS, faded


def probability_bars(probabilities: Mapping[str, float]) -> str:
    rows = "".join(
        f'<span>{label}</span><span style="background:{faded(GREY, 0.18)};border-radius:3px">'
        "<span "
        f'style="display:block;height:14px;border-radius:3px;width:{share:.1%};background:{LABEL_COLOURS[label]}">'
        f'</span></span><span style="text-align:right">{share:.0%}</span>'
        for label, share in probabilities.items()
    )
    return (
        f'<div style="display:grid;grid-template-columns:auto 1fr 2.6em;gap:2px 10px;align-items:center">{rows}</div>'
    )
