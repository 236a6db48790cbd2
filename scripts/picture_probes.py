"""What ships with SigLIP 2: the mood of everyday photos, and a probe for whether a picture holds words."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from sklearn.linear_model import Ridge
from torch import Tensor
from torch.nn.functional import normalize, pad

from core import Post, read_posts
from core.data.ood_samples import ood_picture
from core.encoders.cache import FeatureCache
from core.encoders.knowledge import Knowledge, spread_of
from core.encoders.picture_text import read_pictures
from core.progress import Progress
from core.training.examples import damaged_copy

from .adapter.examples import sentences
from .captions import caption_posts, fits
from .features import logistic_probe, pooled

# Of the mean valence, between the labels. OASIS's first cut is 3.5, but estimates shrink towards the middle.
CUTS = (3.6, 4.75)
STEEPNESS = 3.0  # logits per point of valence
SHARPNESS, SCENE_RIDGE, PHOTO_RIDGE = 40.0, 3.0, 100.0

READ_POSTS, DRAWN, FEWEST_CHARACTERS = 2_000, 300, 8


def photos(data: Path) -> pd.DataFrame:
    """OASIS's table, with each photo as a `post`."""
    path = data / "public" / "oasis.csv"
    return pd.read_csv(path).assign(post=np.array(read_posts(path).posts()))


def scenes() -> pd.DataFrame:
    """Model-written descriptions of photos, each with a model-labelled `valence`."""
    return pd.read_csv(Path(__file__).with_name("scenes.tsv"), sep="\t", quoting=3)


def _logits(valence: Tensor, one: Tensor) -> Tensor:
    """Each label's logit is linear in the valence, and two labels tie at each of CUTS. `one` is the constant term."""
    return STEEPNESS * torch.stack([CUTS[0] * one - valence, 0 * one, valence - CUTS[1] * one]).float()


def mood_knowledge(rated: pd.DataFrame, scene_vectors: Tensor) -> Knowledge:
    """Two estimates of the raters' valence, as logits.

    One is that of the nearest scenes, scaled to the raters'. The other is linear: the direction in which the scenes'
    valence grows, corrected by a ridge regression on the `rated` photos.
    """
    features, described = pooled(rated["post"].tolist(), "siglip2"), torch.tensor(scenes()["valence"].tolist())
    vectors = SHARPNESS * normalize(scene_vectors)
    nearest = (normalize(features) @ vectors.T).softmax(1) @ described
    scaled = torch.from_numpy(np.polyval(np.polyfit(nearest, rated["valence"], 1), described.numpy()))

    direction = Ridge(SCENE_RIDGE).fit(normalize(scene_vectors), described).coef_
    along = features.numpy() @ direction
    slope = np.polyfit(along, rated["valence"], 1)[0]
    rest = Ridge(PHOTO_RIDGE).fit(features, rated["valence"] - slope * along)
    linear = torch.tensor([*(slope * direction + rest.coef_), rest.intercept_])
    mean, components = spread_of(features)
    return Knowledge(
        labels=_logits(linear, pad(torch.zeros(len(direction)), (0, 1), value=1)),
        scenes=vectors,
        scene_logits=_logits(scaled, torch.ones(len(scaled))).T,
        mean=mean,
        components=components,
    )


def _drawn(photos: list[Post], count: int, seed: int) -> list[Post]:
    texts = sentences()[0]["text"]
    chosen = texts[fits(texts)].sample(count, random_state=seed).tolist()
    return caption_posts(chosen, [post.image for post in photos if post.image], seed)


def word_probes(data: Path, progress: Progress) -> dict[str, Tensor]:
    """The probes `words` and `overlay`, from what OCR finds in real pictures and from drawn captions.

    No sentiment label is used.
    """
    everyday, posts = photos(data)["post"].tolist(), read_posts(data / "MVSA_Single").posts()[:READ_POSTS]
    copies = [copy[0] for post in posts if (copy := damaged_copy(post, 0.2))]
    real = [*everyday, *posts, *copies, *(Post(image=ood_picture(number)) for number in range(48))]
    found = read_pictures([post.image for post in real if post.image], FeatureCache(), progress)
    has_words = [not isinstance(each, str) and len(each.text) >= FEWEST_CHARACTERS for each in found]
    wordless = [post for post, words in zip(posts, has_words[len(everyday) :], strict=False) if not words]
    drawn = [*_drawn(everyday, DRAWN, seed=0), *_drawn(wordless, DRAWN // 2, seed=3)]
    features = pooled([*real, *drawn], "siglip2", progress)
    truths = {"words": has_words, "overlay": [False] * len(real)}
    # A miss costs an answer and a false alarm little, so the true cases weigh more.
    return {
        name: logistic_probe(features, truth + [True] * len(drawn), strength=0.05, true_weight=4)
        for name, truth in truths.items()
    }
