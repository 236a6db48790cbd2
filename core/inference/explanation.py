"""A prediction in words. Every screen takes them from `story_of`, so that its parts cannot contradict one another."""

from dataclasses import dataclass

from ..words import LABEL_RULE, LABELS, SPOKEN, Fusion
from .prediction import NOT_SURE, ModalityOpinion, Prediction

CLEAR_LEAD = 0.65  # from this probability on, a high risk is not for want of evidence

_VERBS = {"text": "reads", "picture": "looks"}


@dataclass(frozen=True)
class Caption:
    """What stands above one modality's triangle.

    Attributes:
        name: "Text" or "Picture".
        reading: A label, "no evidence", "almost no evidence" or "undecided"; "none" if there is no opinion.
        lean: The label whose colour it takes. None is grey.
    """

    name: str
    reading: str
    lean: str | None

    def __str__(self) -> str:
        return f"{self.name}: {self.reading}"


@dataclass(frozen=True)
class Story:
    """All that a screen says about one prediction. None of it holds anything that a user wrote.

    Attributes:
        headline: Such as "Positive", "Not sure, leaning positive" or "Not sure: mixed signals".
        lean: The label that the headline names. None is grey.
        is_sure: Whether the risk is below NOT_SURE.
        risk: Such as "12% risk of being wrong".
        rule: In plain words, such as "The text decides". Empty for a method without opinions.
        rule_name: The prediction's `rule`, unless that names a pair of labels other than the captions'.
        sentence: Why the answer is what it is, and why it is in doubt if it is.
        caveat: What the risk leaves out, or an empty string.
    """

    headline: str
    lean: str | None
    is_sure: bool
    risk: str
    rule: str
    rule_name: str | None
    sentence: str
    caveat: str
    text: Caption
    image: Caption


@dataclass(frozen=True)
class _Reason:
    """`sentence` has no full stop yet, and `rule_name` is the rule that it describes."""

    rule: str
    rule_name: str | None
    sentence: str


def caption_of(prediction: Prediction, modality: str) -> Caption:
    """`modality` is "text" or "image"."""
    opinion, name = getattr(prediction, modality), SPOKEN[modality].capitalize()
    return Caption(name, opinion.reading, opinion.lean) if opinion else Caption(name, "none", None)


def story_of(prediction: Prediction, fusion: Fusion) -> Story:
    """`fusion` is that of the model which answered: `read_card(model)["fusion"]`."""
    captions = caption_of(prediction, "text"), caption_of(prediction, "image")
    if prediction.label is None or prediction.risk is None:
        return Story(prediction.headline, None, False, "", "", None, "The post could not be read.", "", *captions)
    reason = _reason(prediction, fusion)
    risk = "of being wrong" if prediction.lean else f"if it had to say {prediction.label}"
    is_uncounted = prediction.is_conflict and prediction.opposite_chance is None
    return Story(
        headline=prediction.headline,
        lean=prediction.lean,
        is_sure=prediction.risk < NOT_SURE,
        risk=f"{prediction.risk_in_words} risk {risk}",
        rule=reason.rule,
        rule_name=prediction.rule if prediction.rule == reason.rule_name else None,
        sentence=f"{reason.sentence}. {_doubt(prediction)}".strip(),
        caveat="This model never learned from opposite posts, so its risk may be too low." if is_uncounted else "",
        text=captions[0],
        image=captions[1],
    )


def explain(prediction: Prediction, fusion: Fusion) -> str:
    """The story's sentence."""
    return story_of(prediction, fusion).sentence


def _described(name: str, opinion: ModalityOpinion) -> str:
    """Such as "text reads positive" or "picture gives no evidence"."""
    if opinion.lean:
        return f"{name} {_VERBS[name]} {opinion.lean}"
    return f"{name} gives {opinion.reading}" if opinion.is_mute else f"{name} is {opinion.reading}"


def _reason(prediction: Prediction, fusion: Fusion) -> _Reason:
    """Told from the captions and the answer, which are what people see. The stored rule may rest on second choices."""
    label, text, image = str(prediction.label), prediction.text, prediction.image
    if text is None or image is None:
        return _of_one(prediction)
    heads = f"The {_described('text', text)} and the {_described('picture', image)}"
    if not text.lean and not image.lean:
        if text.is_mute and image.is_mute:
            amount = "any" if text.is_vacuous and image.is_vacuous else "much"
            heads = f"Neither the text nor the picture gives {amount} evidence"
        return _Reason("Little to go on", None, heads)
    if not text.lean or not image.lean:
        quiet, other, modality = ("picture", text, "text") if text.lean else ("text", image, "image")
        described, decider = _described(quiet, image if text.lean else text), SPOKEN[modality]
        if label == other.lean:
            return _Reason(f"The {decider} decides", f"{modality}-only", f"The {described}, so the {decider} decides")
        return _Reason(f"The {quiet} tips it", None, f"{heads}, yet the {quiet} tips the answer to {label}")
    if prediction.is_conflict:
        return _Reason("Text and picture conflict", "conflict", f"{heads}: {_settled(prediction, text, image, fusion)}")
    if label != LABELS[LABEL_RULE[LABELS.index(text.lean)][LABELS.index(image.lean)]]:
        how = "their evidence is combined into one opinion" if fusion == "combined" else "their doubts are weighed too"
        return _Reason("All the evidence is weighed", None, f"{heads}, but {how}, which favours {label}")
    if text.lean == image.lean:
        return _Reason("Text and picture agree", "agree", f"The text and the picture agree: both are {label}")
    decider, name = ("picture", "text-neutral") if text.lean == "neutral" else ("text", "image-neutral")
    return _Reason(f"The {decider} decides", name, f"{heads}: the neutral one gives way, so the {decider} decides")


def _of_one(prediction: Prediction) -> _Reason:
    """For a post with one opinion, or a method with none."""
    opinion = prediction.text or prediction.image
    if opinion is None:
        return _Reason("", None, "This method forms no opinion per modality, so no fusion rule applies")
    present, absent, name = ("text", "picture", "text-only") if prediction.text else ("picture", "text", "image-only")
    if opinion.lean:
        return _Reason(f"The {present} decides", name, f"There is no {absent}, so the {present} decides alone")
    return _Reason("Little to go on", name, f"There is no {absent}, and the {_described(present, opinion)}")


def _settled(prediction: Prediction, text: ModalityOpinion, image: ModalityOpinion, fusion: Fusion) -> str:
    """How a conflict ends."""
    if prediction.lean is None:
        return "they conflict, and no one label fits both"
    if prediction.label == "neutral":
        return "they conflict, and so weakly that neutral stays the likeliest"
    name, winner, loser = ("text", text, image) if prediction.label == text.label else ("picture", image, text)
    if fusion != "ulf":
        return f"they conflict, and the {name}'s side is the likelier"
    if winner.uncertainty == loser.uncertainty:
        return "they conflict and are equally uncertain, and a tie goes to the picture"
    return (
        f"they conflict, so the less uncertain {name} decides "
        f"(u {winner.uncertainty:.2f} against {loser.uncertainty:.2f})"
    )


def _doubt(prediction: Prediction) -> str:
    """What the risk means, where the reason alone would leave it puzzling."""
    assert prediction.label is not None and prediction.risk is not None
    label, opinions = prediction.label, prediction.opinions
    has_no_lead = bool(opinions) and not any(opinion.lean for opinion in opinions)
    if prediction.risk < NOT_SURE:
        return "The risk is low only because such answers were mostly right before." if has_no_lead else ""
    if has_no_lead:
        return "Any label is a guess." if prediction.lean is None else "This is little more than a guess."
    if prediction.is_conflict and prediction.opposite_chance is not None:
        return f"The risk counts the chance, {prediction.opposite_chance:.0%}, that they are truly opposite."
    if prediction.lean is None:
        return "No label is a safe choice here."
    if prediction.risk > 0.5:
        return f"{label.capitalize()} is the best guess, but likelier wrong than right."
    if (prediction.probabilities or {}).get(label, 0) >= CLEAR_LEAD:
        return "Still, answers like this one are often wrong."
    return f"The evidence for {label} is weak."
