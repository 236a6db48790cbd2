"""The headline, the risk, the rule, the sentence and the captions tell one story."""

import itertools
import re

import numpy as np
import pytest
import torch

from core.evidence import fusion
from core.evidence.opinions import Opinion
from core.inference.explanation import story_of
from core.inference.prediction import ModalityOpinion, Prediction
from core.words import LABELS, RULES

FUSIONS = {
    "ulf": ("ulf", fusion.ulf, fusion.with_lone_modalities),
    "soft": ("soft", fusion.soft_fusion, fusion.with_lone_modalities),
    "belief": ("belief", fusion.belief_fusion, fusion.with_lone_modalities),
    "dubio": ("belief", fusion.belief_fusion, fusion.without_mute_modalities),
    "tmc": ("combined", lambda a, b: fusion.combined(fusion.dempster(a, b), a, b), fusion.with_lone_modalities),
}
# The captions that each rule's name may stand beside. None is a grey or a missing triangle.
POLAR = ("negative", "positive")
CAPTIONS = {
    "agree": {(label, label) for label in LABELS},
    "text-neutral": {("neutral", label) for label in POLAR},
    "image-neutral": {(label, "neutral") for label in POLAR},
    "conflict": {POLAR, POLAR[::-1]},
    "text-only": {(label, None) for label in (*LABELS, None)},
    "image-only": {(None, label) for label in (*LABELS, None)},
}


def predictions(name, count=3000):
    """Opinions from none to needles, with ties, each with any risk: a calibration may give whatever it has learned."""
    _, fuse, complete = FUSIONS[name]
    random = np.random.default_rng(0)
    evidence = random.choice([0, 0, 0.1, 1, 1, 3, 20], (2, count, 3)) * random.choice([0, 0.3, 1, 1, 50], (2, count, 1))
    evidence[:, ::2] *= random.uniform(0.5, 2, evidence[:, ::2].shape)
    present = torch.tensor(random.choice([[1, 1]] * 6 + [[1, 0], [0, 1]], count).T, dtype=torch.bool)
    opinions = [Opinion.from_evidence(torch.tensor(own)) for own in evidence]
    answer = complete(fuse(*opinions), *present)
    for i in range(count):
        text, image = (ModalityOpinion.of(evidence[m, i].tolist()) if present[m, i] else None for m in (0, 1))
        yield Prediction(
            str(i),
            LABELS[answer.label[i]],
            dict(zip(LABELS, answer.probabilities[i].tolist(), strict=True)),
            risk=random.uniform(),
            rule=RULES[answer.rule[i]],
            text=text,
            image=image,
            opposite_chance=random.uniform() if name == "dubio" else None,
        )


@pytest.mark.parametrize("name", FUSIONS)
def test_any_opinions_make_one_story(name):
    rules = set()
    for prediction in predictions(name):
        story, risk = story_of(prediction, FUSIONS[name][0]), prediction.risk
        sentence, leans = story.sentence, (story.text.lean, story.image.lean)
        rules.add(story.rule_name)

        assert story.headline.startswith("Not sure") == (risk >= 0.4) != story.is_sure
        assert re.findall("|".join(LABELS), story.headline.lower()) == ([prediction.label] if story.lean else [])
        assert story.risk.startswith(prediction.risk_in_words)
        assert story.lean or story.risk.endswith(f"say {prediction.label}")
        if risk > 2 / 3:
            assert story.lean is None
        is_doubted = re.search("guess|is weak|often wrong|likelier wrong|safe choice|truly opposite", sentence)
        assert bool(is_doubted) != story.is_sure, sentence
        if "likelier wrong" in sentence:
            assert risk > 0.5

        assert story.rule_name is None or (story.rule_name == prediction.rule and leans in CAPTIONS[story.rule_name])
        assert ("agree" in story.rule) == ("agree" in sentence) == (leans == (prediction.label,) * 2)
        assert ("conflict" in story.rule) == ("conflict" in sentence) == (leans in CAPTIONS["conflict"])
        assert "mixed" not in story.headline or "conflict" in story.rule
        for caption, opinion in ((story.text, prediction.text), (story.image, prediction.image)):
            spoken = caption.name.lower()
            if re.search(f"{spoken}( decides|'s side)", f"{story.rule} {sentence}"):
                assert caption.lean == prediction.label
            assert set(re.findall(rf"{spoken} (?:reads|looks) (\w+)", sentence)) <= {caption.lean}
            if opinion and sum(opinion.evidence.values()) <= 1:
                assert caption.lean is None and "no evidence" in caption.reading
    assert rules >= set(RULES)


def told(label, risk, rule, text, image, fusion="belief", **more):
    text, image = (own and ModalityOpinion.of(own) for own in (text, image))
    return story_of(Prediction("1", label, risk=risk, rule=rule, text=text, image=image, **more), fusion)


def test_a_risk_worse_than_a_lot_leans_nowhere():
    story = told("positive", 0.93, "conflict", (20, 0, 0), (0, 0, 40), opposite_chance=0.83)
    assert (story.headline, story.risk) == ("Not sure: mixed signals", "93% risk if it had to say positive")
    assert "no one label fits" in story.sentence and "83%" in story.sentence and not story.caveat


def test_a_blank_picture_is_not_called_neutral():
    story = told("neutral", 0.57, "image-only", None, (0, 0, 0))
    assert (story.headline, str(story.image)) == ("Not sure: no evidence", "Picture: no evidence")
    assert "neutral" not in story.sentence


def test_a_rule_that_rests_on_a_second_choice_is_not_named():
    story = told("positive", 0.07, "agree", (0, 0, 40), (0, 1, 0.8))
    assert (story.rule, story.rule_name) == ("The text decides", None)


def test_the_papers_rule_gives_the_two_uncertainties():
    story = told("negative", 0.2, "conflict", (12, 0, 0), (0, 0, 3), "ulf")  # u = 3 / 15 and 3 / 6
    assert "less uncertain text decides (u 0.20 against 0.50)" in story.sentence and "too low" in story.caveat


def test_a_tie_is_undecided():
    for evidence in set(itertools.permutations((5, 5, 0))):
        assert ModalityOpinion.of(evidence).reading == "undecided"


def test_a_high_risk_says_not_sure_first():
    assert Prediction("1", "positive", risk=0.45).headline == "Not sure, leaning positive"
    assert Prediction("1", "positive", risk=0.1).headline == "Positive"
    assert story_of(Prediction("1", error="Unreadable."), "belief").headline == "No answer"
