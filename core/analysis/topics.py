"""Topics: clusters of the texts' cached features, each named by the words that set it apart."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.dataset import Dataset
from ..data.posts import Post
from ..data.texts import words
from ..encoders.features import View, encode_posts
from ..errors import DubioError
from ..inference.catalog import ModelName
from ..inference.predictor import Predictor
from ..progress import Progress, Stage, silent

Vectors = NDArray[np.float32]

NO_TEXT = "(no text)"
FITTED_TEXTS = 10_000  # the topics are found among this many, and every other text joins the nearest
CHUNK = 2_048
COMPONENTS, MOST_TOPICS, NAMING_WORDS = 32, 12, 3
GROUPING = Stage("Grouping the texts")


def topic_count(texts: int) -> int:
    return int(np.clip(round(np.sqrt(texts / 8)), 1, MOST_TOPICS))


def fit_topics(vectors: Vectors) -> Callable[[Vectors], NDArray[np.intp]]:
    """k-means on whitened principal components. Returns what gives the topic of any vectors.

    Without the whitening, a sentiment encoder's one strong direction would make the topics mere copies of the labels.
    """
    from sklearn.cluster import KMeans
    from sklearn.decomposition import PCA
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer

    distinct = np.unique(vectors, axis=0)
    if (count := topic_count(len(distinct))) == 1:
        return lambda rows: np.zeros(len(rows), dtype=np.intp)
    components = min(COMPONENTS, 2 * count, distinct.shape[1])
    steps = PCA(components, whiten=True, random_state=0), Normalizer(), KMeans(count, n_init=10, random_state=0)
    pipeline = make_pipeline(*steps).fit(distinct)
    return lambda rows: np.asarray(pipeline.predict(rows), dtype=np.intp)


def name_topics(texts: list[str], topics: NDArray[np.intp], count: int) -> list[str]:
    """The words whose use in a topic most exceeds their use in all texts, by their term of the KL divergence."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def telling(text: str) -> list[str]:
        usable = (word for word in words(text) if len(word) > 2 and word[0] != "@" and "'" not in word)
        return sorted({word for word in usable if word not in ENGLISH_STOP_WORDS and not word.isdigit()})

    posts = pd.DataFrame({"topic": topics, "word": [tuple(telling(text)) for text in texts]}).drop_duplicates()
    uses = posts.explode("word").dropna()
    overall = uses["word"].value_counts() / len(posts)
    names: list[str] = []
    for topic in range(count):
        within = uses["word"][uses["topic"] == topic].value_counts().sort_index() / max(
            1, (posts["topic"] == topic).sum()
        )
        scores = within * np.log(within / overall[within.index]) if count > 1 else within
        name = ", ".join(scores[scores > 0].nlargest(NAMING_WORDS).index)
        names.append(name if name and name not in names else f"{name} (topic {topic + 1})".strip())
    return names


def _embedder(model: ModelName) -> Callable[[list[str], Progress], tuple[Vectors, NDArray[np.bool_]]]:
    """Gives the features of the texts that can be read, and which those are."""
    predictor = Predictor.load(model)
    encoders = [view.encoder for view in predictor.model.method.views.values() if view.modality == "text"]
    if not encoders:
        raise DubioError("Topics come from the texts, and this model reads none. Choose another model.")
    view = View(encoders[0])

    def embed(texts: list[str], progress: Progress) -> tuple[Vectors, NDArray[np.bool_]]:
        posts = [Post(text=text) for text in texts]
        features = encode_posts(posts, {"text": view}, predictor.cache, progress).features["text"]
        found = np.array([each for each in features if each is not None], dtype=np.float32).reshape(-1, view.width)
        return found, np.array([each is not None for each in features], dtype=bool)

    return embed


def find_topics(dataset: Dataset, model: ModelName, progress: Progress = silent) -> tuple[list[str], NDArray[np.intp]]:
    """The topics' names, and each post's position among them. The order of the posts makes no difference."""
    which, distinct = pd.factorize(dataset.frame["text"])
    if not (distinct.str.strip() != "").any():
        raise DubioError(f"Topics come from the texts, and {dataset.name} has none.")
    order = np.argsort(pd.util.hash_array(distinct.to_numpy(dtype=object), categorize=False))
    embed, total = _embedder(model), len(distinct)
    fitted = distinct[order[:FITTED_TEXTS]]
    vectors, is_read = embed(fitted.tolist(), progress)
    topic_of = fit_topics(vectors)
    first = topic_of(vectors)
    names = name_topics(fitted[is_read].tolist(), first, int(first.max(initial=0)) + 1)
    topics = np.full(total, len(names))
    topics[order[:FITTED_TEXTS][is_read]] = first
    for start in range(FITTED_TEXTS, total, CHUNK):
        rows = order[start : start + CHUNK]
        progress(GROUPING, start, total)
        vectors, is_read = embed(distinct[rows].tolist(), silent)
        if is_read.any():
            topics[rows[is_read]] = topic_of(vectors)
    return [*names, NO_TEXT], topics[which]
