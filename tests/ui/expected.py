"""What each view must show, as patterns for `test_pages.assert_shows`.

A user's data is 14 posts: two for each of the seven pairs of labels that the label rule keeps. So 6 are negative,
2 neutral and 6 positive, and 8 are inconsistent. Without data, the counts are MVSA-Single's published ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    """Where `texts_alone` or `labels_alone` is empty, the view shows what it does on the `full` data."""

    page: str
    link: dict[str, str]
    full: Sequence[str]
    texts_alone: Sequence[str] = ()
    labels_alone: Sequence[str] = ()
    no_data: Sequence[str] = ()

    def __str__(self):
        return "-".join([self.page, *list(self.link.values())[:2]])


def posts(count):
    return rf"\*\*{count} posts?\*\*"


SHARE = r"\*\*\d+\.\d%\*\*"
TEXT_OPINION, PICTURE_OPINION = "chart: Opinion of the text", "chart: Opinion of the picture"
RISK = r"% risk\*\* of being wrong"
PREDICTED = r"These labels are \*\*predicted\*\*"
EXAMPLES = r"these are dubio's \*\*example posts\*\*"
NEEDS_BOTH = ["both content and labels"]
ONE_ANNOTATOR = ["one label per post"]
LABELS_ONLY = ["this data has labels only"]
FIRST_TEXT = "awful sad broken post2x0"


def calibration(link, full, no_data):
    return View("Calibration", link, full, NEEDS_BOTH, NEEDS_BOTH, no_data)


def compare(view, full):
    link = {"compare": view, "results": "My models"}
    return View("Compare", link, ["14 posts that none of the models has seen", *full], NEEDS_BOTH, NEEDS_BOTH)


RELIABILITY = [f"chart: Reliability: {name}" for name in ("text", "picture", "fused")]

VIEWS = [
    View("Predict", {}, [TEXT_OPINION, PICTURE_OPINION, RISK, "90% label set"]),
    View(
        "Polarity",
        {"polarity": "Overview"},
        full=["posts.csv,14,6,2,6,14,57.1%", 'consistent posts only",6,2,2,2,6,0.0%', "chart: Post labels"],
        texts_alone=[PREDICTED, r"posts.csv \(predicted\),14,4,6,4,14"],
        no_data=["4869,2683,470,1358,4511,42.5%"],
    ),
    View(
        "Polarity",
        {"polarity": "Shares"},
        ["chart: Shares of 14 posts, unchecked", r"\nNegative,\d+\.\d%,unchecked,,14,0"],
        labels_alone=LABELS_ONLY,
        no_data=LABELS_ONLY,
    ),
    View("Polarity", {"polarity": "Annotators"}, ONE_ANNOTATOR, no_data=ONE_ANNOTATOR),
    View(
        "Polarity",
        {"data": "MVSA-Multiple (shipped)", "polarity": "Annotators"},
        ["chart: Vote patterns", "Fleiss' kappa", r"\ntext,1,19600,", r"\nmajority,170\d\d,"],
    ),
    View(
        "Polarity",
        {"polarity": "Words"},
        full=[r"\nmonday,6,0\.66"],  # of the six neutral texts, four have a picture that is not
        texts_alone=[PREDICTED, "No word marks"],
        labels_alone=LABELS_ONLY,
        no_data=LABELS_ONLY,
    ),
    View("Polarity", {"polarity": "Duplicates"}, ["No two texts"], labels_alone=LABELS_ONLY, no_data=LABELS_ONLY),
    View(
        "Polarity",
        {"polarity": "Matrix", "cell": "text neutral, picture positive", "beside": "MVSA-Multiple (shipped)"},
        full=["chart: posts.csv", "chart: MVSA-Multiple", posts(2), "table monday notice post2x4"],
        texts_alone=[PREDICTED, posts(0)],
        labels_alone=[posts(2)],
        no_data=["1,030 posts"],
    ),
    View(
        "Polarity",
        {"polarity": "Flow", "end": "dropped: opposite labels"},
        ["chart: From rows to kept posts", posts(0)],
        no_data=["358 posts"],
    ),
    calibration(
        {"diagram": "All three", "binning": "equal mass", "doubt": "Uncertainty u"},
        full=[*RELIABILITY, f"UCE: model {SHARE}"],
        no_data=[*RELIABILITY, f"4,511 posts. UCE: dubio, 10 folds {SHARE}, ulf-huc, 10 folds {SHARE}, ulf, 10 folds"],
    ),
    calibration(
        {"class": "neutral", "rule": "conflict"},
        full=["No scored post is in this slice"],
        no_data=["chart: Reliability: fused"],
    ),
    calibration(
        {"calibration": "Quadrants", "quadrant": "accurate and certain"},
        full=["chart: Accuracy versus uncertainty: model", f"AvU.*: model {SHARE}", posts(r"\d+")],
        no_data=["chart: Accuracy versus uncertainty: dubio", f"AvU.*: dubio, 10 folds {SHARE}"],
    ),
    calibration(
        {"calibration": "Risk and coverage", "side": "held back"},
        full=["chart: Risk and coverage", "model: answer the surest 60%", posts(6)],  # 14 - round(0.6 * 14)
        no_data=["chart: Risk and coverage", "ulf-huc, 10 folds: answer the surest 60%"],
    ),
    calibration(
        {"calibration": "Confusion", "confused": "labelled positive, answered positive"},
        full=["chart: Confusion: model, fused", "of 14 answers are right", "lovely happy great"],
        no_data=["chart: Confusion: dubio, 10 folds, fused", r"\d+ posts. dubio may not ship"],
    ),
    calibration(
        {"calibration": "Scores", "class": "neutral"},
        full=[r"score,model\nposts,2\naccuracy,\d"],
        no_data=[r'score,"dubio, 10 folds","ulf-huc, 10 folds","ulf, 10 folds"\nposts,470'],
    ),
    View(
        "Noise",
        {"text_epsilon": "5", "picture_noise": "missing", "picture_epsilon": "1"},
        [" _ ", "No picture, so no opinion", "rule: text-only", "chart: Noise in the text"],
    ),
    View(
        "Noise",
        {"noise": "Data set"},
        full=["Each damaged picture has to be encoded"],
        texts_alone=NEEDS_BOTH,
        labels_alone=NEEDS_BOTH,
        no_data=["chart: Accuracy", "chart: UCE of u", "chart: UCE of risk"],
    ),
    View(
        "Cases",
        {"cases": "Gallery"},
        full=[posts(14), "post2x", "\u2713 right"],
        texts_alone=[posts(14), "rule text-only"],
        labels_alone=[EXAMPLES, "Risk"],
    ),
    View(
        "Cases",
        {"cases": "Label errors"},
        full=["a model that never saw it"],
        texts_alone=["no labels to check"],
        labels_alone=[EXAMPLES, "model firmly contradicts"],
    ),
    View("Cases", {"cases": "Review"}, ["answer is hidden", "Teaches a copy of model"], labels_alone=[EXAMPLES]),
    View("Cases", {"cases": "Notes"}, ["No notes yet"]),
    View(
        "Cases",
        {"cases": "One post", "part": "Two models"},
        full=[FIRST_TEXT, TEXT_OPINION, PICTURE_OPINION, "### Negative", "rule: agree"],
        texts_alone=[FIRST_TEXT, "### Negative", "rule: text-only"],
        labels_alone=[EXAMPLES, TEXT_OPINION, PICTURE_OPINION],
    ),
    View(
        "Cases",
        {"cases": "One post", "part": "Evidence"},
        full=["Words that made the text negative", "Regions that made the picture negative"],
        texts_alone=["Words that made the text negative", "This post has no picture"],
        labels_alone=[EXAMPLES, "Regions that made the picture"],
    ),
    View(
        "Cases",
        {"cases": "One post", "part": "Nearest posts"},
        full=["The nearest of 14 labelled posts", "awful sad broken post2x7", r"Similarity 0\.\d\d"],
        texts_alone=["no labels to compare with"],
        labels_alone=[EXAMPLES, "Similarity"],
    ),
    View("Cases", {"cases": "One post", "part": "What if"}, ["Original", RISK, "the new answer appears here"]),
    View(
        "Batch",
        {},
        full=["14 of 14 posts answered", "post2x"],
        texts_alone=[r"14 of 14 posts answered:\*\* 4 negative, 6 neutral, 4 positive"],
        labels_alone=[EXAMPLES, r"(\d+) of \1 posts answered"],
        no_data=[r"(\d+) of \1 posts answered"],
    ),
    compare("Methods", [r"\nmodel,\d+\.\d \u00b1", "chart: Accuracy"]),
    compare("Ablation", ["The ablation needs at least two"]),
    compare("Table 5", ["needs both under those names"]),
    compare("Learning", ["here are none"]),
    compare("Against UCE", ["chart: Accuracy against UCE"]),
    compare("Against noise", ["no noisy runs"]),
    compare("Differences", ["This needs two methods"]),
    View(
        "Train",
        {},
        full=["14 labelled posts, split 8:1:1"],
        texts_alone=["Training needs your own labelled posts"],
        labels_alone=["Training needs your own labelled posts"],
    ),
]
