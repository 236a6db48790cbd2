"""One plain sentence on the rule that fired, and why."""

from ..words import MUTE, SPOKEN, Fusion
from .prediction import Prediction


def explain(prediction: Prediction, fusion: Fusion) -> str:
    label, rule, text, image = prediction.label, prediction.rule, prediction.text, prediction.image
    if rule is None:
        return "This method forms no opinion per modality, so no fusion rule applies."
    opinions = [opinion for opinion in (text, image) if opinion]
    if fusion == "belief" and len(opinions) == 1 and opinions[0].uncertainty >= MUTE:
        return f"The {'text' if text else 'picture'} gives almost no evidence, so this is little more than a guess."
    if text is None or image is None:
        present, absent = ("picture", "text") if text is None else ("text", "picture")
        return f"There is no {absent}, so the {present} decides alone."
    heads = f"The text reads {text.label} and the picture looks {image.label}"
    if fusion == "combined":
        return f"{heads}. Their evidence is combined into one opinion, which favours {label}."
    if fusion == "belief" and min(text.uncertainty, image.uncertainty) >= MUTE:
        return "Neither the text nor the picture gives much evidence, so this is little more than a guess."
    if fusion == "belief" and max(text.uncertainty, image.uncertainty) >= MUTE:
        (mute, _), (other, opinion) = sorted([("text", text), ("picture", image)], key=lambda own: -own[1].uncertainty)
        if label == opinion.label:
            return f"The {mute} gives almost no evidence, so the {other} decides."
    if rule == "conflict":
        if label == "neutral":
            return f"{heads}: they conflict, and so weakly that neutral stays the likeliest."
        winner, loser = (text, image) if label == text.label else (image, text)
        name = "text" if winner is text else "picture"
        if fusion != "ulf":
            return f"{heads}: they conflict, and with every pair of labels weighed the {name}'s side is likelier."
        if winner.uncertainty == loser.uncertainty:
            return f"{heads}: they conflict and are equally uncertain, and a tie goes to the picture."
        return (
            f"{heads}: they conflict, so the less uncertain {name} decides (u {winner.uncertainty:.2f} against "
            f"{loser.uncertainty:.2f})."
        )
    pair = ("neutral" if rule == "text-neutral" else label, "neutral" if rule == "image-neutral" else label)
    if pair != (text.label, image.label):  # soft fusion also counts each head's second choice
        reading = f"both are {label}" if rule == "agree" else f"the text is {pair[0]} and the picture {pair[1]}"
        return f"{heads}, but with their doubts weighed, the answer leans most on the chance that {reading}."
    if rule == "agree":
        return f"The text and the picture agree: both are {label}."
    decider = SPOKEN["image" if rule == "text-neutral" else "text"]
    return f"{heads}: the neutral one gives way, so the {decider} decides."
