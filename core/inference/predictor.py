"""The one way from posts to predictions, for pages, commands and programs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import pandas as pd
from PIL import Image

from ..data.columns import Layout
from ..data.dataset import Dataset
from ..data.files import user_path
from ..data.fingerprints import without_repeats
from ..data.posts import Picture, PictureSource, Post
from ..data.reading import dataset_of, open_data
from ..encoders import ocr
from ..encoders.cache import FeatureCache
from ..encoders.features import encode_posts, encoders_of
from ..errors import DubioError
from ..methods.base.batch import Batch
from ..progress import ENCODING_PICTURES, ENCODING_TEXTS, PREDICTING, READING_PICTURES, Progress, Stage, part_of, silent
from ..words import MODALITIES, SPOKEN
from .answering import CHUNK, answer_table
from .catalog import DEFAULT, ModelName, model_title, own_title
from .explanation import Story, story_of
from .prediction import COLUMNS, Prediction, predictions_in
from .saved import Model

LOADING_ENCODERS = Stage("Loading the encoders")
STRETCHES = {ENCODING_TEXTS: (0, 0.1), ENCODING_PICTURES: (0.1, 0.7), READING_PICTURES: (0.7, 1)}  # of a chunk's time


class Predictor:
    """A model ready to answer. Threads may share one.

    >>> Predictor.load().predict(text="What a lovely morning!").label  # doctest: +SKIP
    'positive'
    """

    def __init__(self, model: Model, cache: FeatureCache | None = None, title: str | None = None) -> None:
        """`title` names it in figures. By default that is its method's name."""
        self.model = model
        self.cache = cache or FeatureCache()
        self.title = title or own_title(model.method.name)

    def __repr__(self) -> str:
        return f"<Predictor {self.title!r}: the method {self.model.method.name}, answering {', '.join(self.labels)}>"

    @classmethod
    def load(cls, model: ModelName = DEFAULT) -> Predictor:
        """`model` is a folder, or `dubio`, `ulf-huc` or `ulf`. Encoders are fetched and loaded on first use."""
        return cls(Model.load(model), title=model_title(model))

    @classmethod
    def of(cls, model: ModelName | Predictor) -> Predictor:
        """Loaded, unless it is already."""
        return model if isinstance(model, Predictor) else cls.load(model)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """As a new folder of safetensors and JSON, which `load` and the commands' `--model` take."""
        self.model.save(user_path(folder))

    @property
    def history(self) -> pd.DataFrame:
        """The learning curve: a row per epoch, with the training `loss`, `dev_accuracy` and `dev_uce`."""
        epochs = self.model.history["epochs"]
        return pd.DataFrame(epochs, index=pd.RangeIndex(1, len(epochs) + 1, name="epoch"))

    @property
    def labels(self) -> list[str]:
        """The labels that it can give a post: those that it was trained on."""
        return self.model.labels

    def predict(self, text: str | None = None, image: PictureSource | None = None) -> Prediction:
        """Answer one post. `image` is a path, a file's bytes or a Pillow image.

        Raises:
            DubioError: The post is empty, or cannot be read.
        """
        if text is not None and not isinstance(text, str):
            raise DubioError(f"A text is a string, not {type(text).__name__}.")
        return self.predict_post(Post("1", text or "", None if image is None else Picture.of(image)))

    def predict_post(self, post: Post, progress: Progress = silent) -> Prediction:
        """As `predict`, for a post that is already made."""
        prediction = next(predictions_in(self._chunk([post], progress)))
        if prediction.error:
            raise DubioError(prediction.error)
        return prediction

    def predict_many(self, posts: Iterable[Post]) -> Iterator[Prediction]:
        """Answer posts in order, as they come. One that cannot be read keeps its place, with an `error`."""
        posts = iter(posts)
        while chunk := list(islice(posts, CHUNK)):
            yield from predictions_in(self._chunk(chunk, silent))

    def table(self, posts: Sequence[Post] | Dataset | pd.DataFrame, progress: Progress = silent) -> pd.DataFrame:
        """The same answers as a table, one row per post. For a data frame they have its index, to be joined to it."""
        if isinstance(posts, pd.DataFrame):
            opened = open_data(posts, Layout())
            dataset = dataset_of(opened, Layout({"annotator": "none"}), None, labels=False, texts=None)
            return self.table(dataset, progress).set_axis(posts.index[[number - 1 for number in opened.table.numbers]])
        if isinstance(posts, Dataset):
            if len(posts):
                posts.require_content()
            distinct, which = without_repeats(posts)
            return self.table(distinct, progress).iloc[which].reset_index(drop=True).assign(id=posts.frame["id"].array)
        tables = []
        for start in range(0, max(1, len(posts)), CHUNK):
            chunk = posts[start : start + CHUNK]
            report = progress
            for stage, (first, last) in STRETCHES.items():
                before, size = int(first * len(chunk)), int((last - first) * len(chunk))
                report = part_of(report, PREDICTING, start + before, size, len(posts), stage)
            tables.append(self._chunk(chunk, silent if progress is silent else report))
            progress(PREDICTING, start + len(chunk), len(posts))
        return pd.concat(tables, ignore_index=True)

    def explain(self, prediction: Prediction) -> str:
        """A sentence or two on why the answer is what it is."""
        return self.story(prediction).sentence

    def story(self, prediction: Prediction) -> Story:
        """The headline, the risk, the rule and that sentence, in the words of the app."""
        return story_of(prediction, self.model.method.fusion)

    def has_seen(self, post: Post) -> bool:
        """Whether the model was trained or calibrated on a post with this text and this picture."""
        return bool(self.model.has_seen([post])[0])

    def warm_up(self, progress: Progress = silent) -> None:
        """Download and load the encoders now, so that the first post does not wait for them."""
        encoders = encoders_of(self.model.method.views)
        for done, encoder in enumerate(encoders):
            progress(LOADING_ENCODERS, done, len(encoders))
            encoder.network(progress)
            encoder.encode(["ready"] if encoder.modality == "text" else [Image.new("RGB", (8, 8))])
        if any(view.words_in for view in self.model.method.views.values()):
            ocr.load()

    def _readable(self, post: Post) -> Post:
        """Refuse a modality that the model never trained on: its head's answer would be noise."""
        read = {view.modality for view in self.model.method.views.values()}
        for modality, present in zip(MODALITIES, (post.has_text, post.image is not None), strict=True):
            if present and modality in read and not self.model.trained[modality] and not post.error:
                return replace(
                    post, error=f"This model was trained without {SPOKEN[modality]}s. Leave the {SPOKEN[modality]} out."
                )
        return post

    def _chunk(self, posts: Sequence[Post], progress: Progress) -> pd.DataFrame:
        views = self.model.method.views
        encoded = encode_posts([self._readable(post) for post in posts], views, self.cache, progress)
        errors = [encoded.error(row) for row in range(len(posts))]
        rows = [i for i, error in enumerate(errors) if error is None]
        answers = (
            answer_table(self.model, Batch.collate(encoded, views, rows)).set_axis(rows).reindex(range(len(posts)))
        )
        about = {"id": [post.id for post in posts], "truncated": encoded.truncated, "error": errors}
        about["picture_text"] = encoded.picture_texts
        return answers.assign(**{name: pd.Series(values, dtype=COLUMNS[name]) for name, values in about.items()})[
            list(COLUMNS)
        ]
