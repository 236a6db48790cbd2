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


def _arrow(*points: tuple[float, float], dash: str = "solid") -> list[Line | Area]:
    tip, way = np.array(points[-1]), np.subtract(points[-1], points[-2])
    way = way / np.linalg.norm(way)
    side = way[::-1] * (1, -1)
    head = np.stack([tip, tip - 0.22 * way + 0.1 * side, tip - 0.22 * way - 0.1 * side])
    return [Line.through(np.array(points), dash=dash, width=1.5), Area.within(head, GREY)]


def architecture_chart() -> Chart:
    """The paper's Figure 2, from top to bottom so that it also fits a phone."""
    layers: list[Line | Area | Box | Text] = []

    def block(left: float, right: float, y: float, text: str, colour: str = GREY) -> None:
        layers.extend(
            [Box(left, right, y - 0.45, y + 0.45, faded(colour, 0.22)), Text((left + right) / 2, y, text, 13)]
        )

    for left, name, encoder in ((0.0, "Text", "BERT or XLM-R"), (6.2, "Picture", "ResNet or SigLIP 2")):
        steps = [name, f"Encoder\n{encoder}", "Evidential head\ne = exp(linear)", "Dirichlet opinion\nbelief and u"]
        for row, text in enumerate(steps):
            block(left, left + 3.8, -1.35 * row, text, ACCENT if row >= 2 else GREY)
            layers += _arrow((left + 1.9, -1.35 * row - 0.45), (left + 1.9, -1.35 * row - 0.9))
    block(4.25, 5.75, -3.375, "HUC\nloss", SERIES[1][0])
    layers += _arrow((5, -2.925), (5, -2.7), (3.8, -2.7), dash="dot") + _arrow((5, -2.7), (6.2, -2.7), dash="dot")
    layers += [
        Line([3.8, 5, 5], [-4.05, -4.05, -3.825], dash="dot", width=1.5),
        Line([5, 6.2], [-4.05, -4.05], dash="dot", width=1.5),
    ]
    block(0, 10, -5.4, "Uncertainty-aware late fusion", ACCENT)
    layers += _arrow((5, -5.85), (5, -6.3))
    block(2, 8, -6.75, "Label, risk and label set")
    return Chart("The architecture of ULF-HUC", Axis(-0.05, 10.05), Axis(-7.3, 0.55), layers, 430, aspect=1.2)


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
