"""Small figures as HTML. Whatever a user wrote is escaped here."""

import html
from collections.abc import Mapping

from .colours import GREY, class_colours, faded


def probability_bars(probabilities: Mapping[str, float]) -> str:
    rows = "".join(
        f'<span>{html.escape(label[:24])}</span><span style="background:{faded(GREY, 0.18)};border-radius:3px">'
        "<span "
        f'style="display:block;height:14px;border-radius:3px;width:{share:.1%};background:{colour}">'
        f'</span></span><span style="text-align:right">{share:.0%}</span>'
        for (label, share), colour in zip(probabilities.items(), class_colours(probabilities), strict=True)
    )
    return (
        f'<div style="display:grid;grid-template-columns:auto 1fr 2.6em;gap:2px 10px;align-items:center">{rows}</div>'
    )
