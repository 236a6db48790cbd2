"""Figures that explain the method."""

import numpy as np
import pandas as pd
import torch

from ..evidence.losses import calibration_penalty, huc_annealing
from ..evidence.opinions import Opinion
from .chart import Area, Axis, Box, Chart, Line, Text
from .colours import ACCENT, GREY, SERIES, faded

# The four cases of the paper's Figure 3, as evidence (negative, neutral, positive) for a positive post.
CASES = {
    "Accurate and certain": (0.5, 0.5, 30.0),
    "Accurate and uncertain": (0.0, 0.0, 1.0),
    "Inaccurate and certain": (30.0, 5.0, 5.0),
    "Inaccurate and uncertain": (0.5, 0.0, 0.0),
}
ROW = 1.35  # from one step of a diagram to the next


def _arrow(*points: tuple[float, float], dash: str = "solid") -> list[Line | Area]:
    tip, way = np.array(points[-1]), np.subtract(points[-1], points[-2])
    way = way / np.linalg.norm(way)
    side = way[::-1] * (1, -1)
    head = np.stack([tip, tip - 0.22 * way + 0.1 * side, tip - 0.22 * way - 0.1 * side])
    return [Line.through(np.array(points), dash=dash, width=1.5), Area.within(head, GREY)]


def _block(left: float, right: float, y: float, text: str, colour: str = GREY) -> list[Box | Text]:
    return [Box(left, right, y - 0.45, y + 0.45, faded(colour, 0.22)), Text((left + right) / 2, y, text, 13)]


def _path(left: float, right: float, steps: list[str]) -> list[Line | Area | Box | Text]:
    """One modality's steps, each with an arrow to the next. Those after the encoder are learned."""
    layers: list[Line | Area | Box | Text] = []
    for row, text in enumerate(steps):
        middle, y = (left + right) / 2, -ROW * row
        layers += _block(left, right, y, text, ACCENT if row >= 2 else GREY)
        layers += _arrow((middle, y - 0.45), (middle, y - 0.9))
    return layers


def _diagram(title: str, layers: list[Line | Area | Box | Text], fusion: str) -> Chart:
    """From top to bottom, so that it also fits a phone. `layers` are the two modalities' paths."""
    ending = [
        *_block(0, 10, -4 * ROW, fusion, ACCENT),
        *_arrow((5, -5.85), (5, -6.3)),
        *_block(2, 8, -5 * ROW, "Label, risk and label set"),
    ]
    return Chart(title, Axis(-0.05, 10.05), Axis(-7.3, 0.55), [*layers, *ending], 430, aspect=1.2)


def architecture_chart() -> Chart:
    """The paper's Figure 2."""
    learned = ["Evidential head\ne = exp(linear)", "Dirichlet opinion\nbelief and u"]
    layers = [
        *_path(0, 3.8, ["Text", "Encoder\nBERT or XLM-R", *learned]),
        *_path(6.2, 10, ["Picture", "Encoder\nResNet or SigLIP 2", *learned]),
        *_block(4.25, 5.75, -3.375, "HUC\nloss", SERIES[1][0]),
        *_arrow((5, -2.925), (5, -2.7), (3.8, -2.7), dash="dot"),
        *_arrow((5, -2.7), (6.2, -2.7), dash="dot"),
        Line([3.8, 5, 5], [-4.05, -4.05, -3.825], dash="dot", width=1.5),
        Line([5, 6.2], [-4.05, -4.05], dash="dot", width=1.5),
    ]
    fusion = "The neutral or the more doubtful one gives way\nuncertainty-aware late fusion"
    return _diagram("The architecture of ULF-HUC", layers, fusion)


def default_architecture_chart() -> Chart:
    """The method `dubio`. The words in a picture are judged as a text is, and mixed into the picture's opinion."""
    learned = ["Find evidence\nand notice noise", "Opinion\nbelief and doubt"]
    layers = [
        *_path(0, 3.4, ["Text", "Encoder\nadapted XLM-R", *learned]),
        *_path(6.6, 10, ["Picture", "Encoder\nSigLIP 2", *learned]),
        *_block(3.8, 6.2, -ROW, "Read its\nwords (OCR)"),
        *_block(3.8, 6.2, -2 * ROW, "Judge them\nas a text", ACCENT),
        *_arrow((6.6, 0), (5, 0), (5, -0.9)),
        *_arrow((5, -1.8), (5, -2.25)),
        *_arrow((5, -3.15), (5, -3 * ROW), (6.6, -3 * ROW)),
    ]
    return _diagram(
        "The architecture of dubio", layers, "Beliefs are weighed, and conflict becomes doubt\nbelief fusion"
    )


def huc_chart(zeta: float) -> Chart:
    """Eq. 10 against u, for a head that puts 80% of its evidence on one label."""
    u = torch.linspace(0.02, 0.98, 49)
    opinion = Opinion.from_evidence((3 / u - 3)[:, None] * torch.tensor([0.1, 0.1, 0.8]))
    layers = [
        Line(u.numpy(), calibration_penalty(opinion, torch.full((49,), right), zeta).numpy(), colour, None, dash, name)
        for right, name, (colour, _, dash) in (
            (True, "both heads right", SERIES[0]),
            (False, "a head wrong", SERIES[1]),
        )
    ]
    y = Axis(-0.02, 1.4, "HUC penalty", {0: "0", 0.5: "0.5", 1: "1"})
    numbers = pd.DataFrame({"uncertainty": u.numpy(), **{str(line.name): line.y for line in layers}})
    note = f"At \u03b6 = {zeta:.2f}, for a head that puts 80% of its evidence on one label."
    return Chart("The HUC loss", Axis.shares("Uncertainty u"), y, layers, 300, note=note, numbers=numbers)


def annealing_chart(epoch: int, epochs: int) -> Chart:
    steps = np.arange(epochs + 1)
    zeta = np.array([huc_annealing(step, epochs) for step in steps.tolist()])
    layers = [
        Line(steps, zeta, SERIES[0][0], None, SERIES[0][2], "\u03b6, when both are right"),
        Line(steps, 1 - zeta, SERIES[1][0], None, SERIES[1][2], "1 \u2212 \u03b6, when one is wrong"),
        Line([epoch, epoch], [0, 1], dash="dot", width=1.5),
    ]
    x = Axis(-0.5, epochs + 0.5, "Epoch", {step: str(step) for step in range(0, epochs + 1, 10)})
    y = Axis(-0.02, 1.02, "Weight", {0: "0", 0.5: "0.5", 1: "1"})
    return Chart("The annealing of HUC", x, y, layers, 300, numbers=pd.DataFrame({"epoch": steps, "zeta": zeta}))
