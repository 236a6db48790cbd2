"""The figures printed in "Hybrid Uncertainty Calibration for Multimodal Sentiment Analysis", in percent."""

import math

CAVEAT = "The published figures are for fine-tuned encoders, and on Single and Multiple for the paper's own split."

TITLES = {"single": "MVSA-Single", "multiple": "MVSA-Multiple", "small": "MVSA-Single-Small", "own": "Your posts"}

# Table 1: negative, neutral and positive posts.
COUNTS = {"single": (1358, 470, 2683), "multiple": (1298, 4408, 11318), "small": (724, 470, 1398)}

# Figure 1.
INCONSISTENT = {"single": 42.5, "multiple": 26.0}

# Tables 2 to 4: accuracy and weighted F1.
SCORES = {
    "single": {
        "bow": (51.00, 48.13),
        "bert": (71.11, 69.70),
        "resnet": (66.08, 64.32),
        "multisentinet": (69.84, 69.84),
        "hsan": (69.88, 66.90),
        "co-mn": (70.51, 70.01),
        "cff-att": (71.44, 71.06),
        "concat-bow": (61.64, 60.81),
        "concat-bert": (68.51, 67.84),
        "late-fusion": (74.28, 73.16),
        "se-mlnn": (75.33, 73.76),
        "mlfc": (76.44, 75.61),
        "huc": (75.52, 74.71),
        "ulf": (75.39, 74.80),
        "ulf-huc": (77.61, 76.59),
    },
    "multiple": {
        "bow": (66.00, 59.88),
        "bert": (67.59, 66.24),
        "resnet": (67.88, 61.30),
        "multisentinet": (68.86, 68.11),
        "hsan": (67.96, 67.76),
        "co-mn": (68.92, 68.83),
        "cff-att": (69.62, 69.35),
        "concat-bow": (68.06, 63.32),
        "concat-bert": (69.65, 65.75),
        "late-fusion": (69.29, 65.81),
        "se-mlnn": (66.35, 61.89),
        "mlfc": (70.53, 67.97),
        "huc": (70.35, 66.25),
        "ulf": (70.29, 66.08),
        "ulf-huc": (72.06, 68.83),
    },
    "small": {
        "bow": (66.67, 64.59),
        "bert": (74.53, 73.15),
        "resnet": (66.08, 62.21),
        "concat-bow": (65.32, 64.32),
        "concat-bert": (66.15, 65.02),
        "late-fusion": (74.92, 74.07),
        "tmc": (75.98, 75.21),
        "etmc": (76.11, 75.34),
        "qmf": (78.07, 76.86),
        "huc": (75.26, 74.66),
        "ulf": (75.14, 74.21),
        "ulf-huc": (79.38, 78.06),
    },
}

# Table 5: UCE at epsilon 0, 5 and 10.
UCE = {
    ("single", "gaussian"): {"ulf": (27.03, 42.57, 45.38), "ulf-huc": (16.69, 31.21, 35.38)},
    ("multiple", "gaussian"): {"ulf": (31.55, 38.87, 41.72), "ulf-huc": (19.48, 21.95, 26.14)},
    ("small", "gaussian"): {"ulf": (26.46, 35.56, 46.47), "ulf-huc": (24.16, 32.51, 42.82)},
    ("single", "salt-pepper"): {"ulf": (27.03, 38.74, 47.62), "ulf-huc": (16.69, 30.01, 35.32)},
    ("multiple", "salt-pepper"): {"ulf": (31.55, 36.71, 42.09), "ulf-huc": (19.48, 21.70, 25.19)},
    ("small", "salt-pepper"): {"ulf": (26.46, 32.71, 46.42), "ulf-huc": (24.16, 30.00, 41.23)},
}


def figure(data: str, method: str, measure: str) -> float:
    """A score on clean posts, or NaN if the paper gives none."""
    if measure == "uce":
        return UCE.get((data, "gaussian"), {}).get(method, (math.nan,))[0]
    scores = dict(zip(("accuracy", "weighted_f1"), SCORES.get(data, {}).get(method, ()), strict=False))
    return scores.get(measure, math.nan)
