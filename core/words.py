"""The fixed vocabulary. A word's position is its code in arrays and tensors, and -1 means none."""

from typing import Literal

LABELS = ("negative", "neutral", "positive")
NEGATIVE, NEUTRAL, POSITIVE = range(3)
NONE = -1

RULES = ("agree", "text-neutral", "image-neutral", "conflict", "text-only", "image-only")
AGREE, TEXT_NEUTRAL, IMAGE_NEUTRAL, CONFLICT, TEXT_ONLY, IMAGE_ONLY = range(6)

CONSISTENCIES = ("consistent", "inconsistent", "opposite")

Modality = Literal["text", "image"]
MODALITIES: tuple[Modality, Modality] = ("text", "image")
SPOKEN = {"text": "text", "image": "picture"}

# The post label for each (text label, image label). Positive against negative has none.
LABEL_RULE = (
    (NEGATIVE, NEGATIVE, NONE),
    (NEGATIVE, NEUTRAL, POSITIVE),
    (NONE, POSITIVE, POSITIVE),
)

# From this u on, an opinion says next to nothing, and the default method leaves it out.
MUTE = 0.75

# Algorithm 1; sums over pairs of labels; the same with uncertainty as a fourth label; one opinion made of the two.
Fusion = Literal["ulf", "soft", "belief", "combined"]
