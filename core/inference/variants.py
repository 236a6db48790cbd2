"""Answers to variants of one picture, without reading the words in each."""

from dataclasses import replace

import pandas as pd
from PIL import Image

from ..data.posts import Picture, Post
from ..encoders.features import Encoded, encode_posts
from ..methods.base.batch import Batch
from .answering import answer_table
from .predictor import Predictor


class PictureVariants:
    """Each answer is a table of one row, for the picture alone. The picture must be one that the model can answer."""

    def __init__(self, predictor: Predictor, picture: Picture) -> None:
        self._predictor = predictor
        self._views = predictor.model.method.views
        self._original = encode_posts([Post(image=picture)], self._views, predictor.cache)

    def redrawn(self, picture: Image.Image) -> pd.DataFrame:
        """With these pixels, and the words that were read in the original."""
        views = {name: view for name, view in self._views.items() if not view.words_in}
        encoded = encode_posts([Post(image=Picture.of(picture))], views, self._predictor.cache)
        return self._answer(replace(encoded, features=self._original.features | encoded.features))

    def unread(self) -> pd.DataFrame:
        """With the original's pixels, as if no words had been read in them."""
        features = dict(self._original.features)
        features.update((name, [None]) for name, view in self._views.items() if view.words_in)
        return self._answer(replace(self._original, features=features))

    def _answer(self, encoded: Encoded) -> pd.DataFrame:
        return answer_table(self._predictor.model, Batch.collate(encoded, self._views, [0]))
