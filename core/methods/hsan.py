"""In the style of HSAN, the hierarchical semantic attentional network (Xu 2017)."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..data.lexicon import phrases
from ..encoders.features import View
from ..encoders.registry import get_encoder
from ..words import LABELS
from .base.batch import Batch
from .base.classifier import DEEP, Classifier
from .base.method import Settings
from .layers.attention import Attention, run_packed, words_of

CAPTION_PHRASES, PHRASE_PIECES, PHRASES = 5, 6, 240


class Hsan(Classifier):
    name = "hsan"
    summary = "Attention over words and then sentences, with a caption of the picture as one more sentence"
    caveat = "reconstruction at width 64, not 128; BERT word pieces for GloVe, SigLIP 2's nearest phrases for captions"
    inputs = {"words": View("wordpieces", tokens=True), "picture": View("siglip2")}
    encoders = "paper"
    defaults = DEEP
    phrase_vectors: Tensor
    phrase_words: Tensor

    def __init__(self, views: Mapping[str, View], settings: Settings) -> None:
        super().__init__(views, settings)
        width, word_width = settings.width, views["words"].width - 1
        self.register_buffer("phrase_vectors", torch.zeros(PHRASES, views["picture"].width))
        self.register_buffer("phrase_words", torch.zeros(PHRASES, PHRASE_PIECES, word_width, dtype=torch.half))
        self.word_gru, self.word_attention = nn.GRU(word_width, width // 2, bidirectional=True), Attention(width)
        self.sentence_gru, self.sentence_attention = nn.GRU(width, width // 2, bidirectional=True), Attention(width)
        self.output = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(width, len(LABELS)))

    def before_training(self, train: Batch) -> None:
        self.phrase_vectors = get_encoder(self.views["picture"].encoder).phrase_vectors("caption")
        phrase_pieces = get_encoder(self.views["words"].encoder).encode(phrases()["caption"], tokens=True)
        for row, pieces in enumerate(phrase_pieces):
            self.phrase_words[row, : len(pieces)] = torch.from_numpy(pieces[:PHRASE_PIECES, :-1])

    def _sentences(self, batch: Batch) -> list[list[Tensor]]:
        """Each post's sentences, as (words, width)."""
        words, mask = words_of(batch)
        nearest = (batch.features["picture"] @ self.phrase_vectors.T).topk(CAPTION_PHRASES).indices
        posts = []
        for row, caption in enumerate(self.phrase_words[nearest].flatten(1, 2).float()):
            sentence_numbers = batch.features["words"][row, mask[row], -1]
            _, lengths = sentence_numbers.unique_consecutive(return_counts=True)
            sentences = list(words[row, mask[row]].split(lengths.tolist())) if len(lengths) else []
            if batch.present["image"][row]:
                sentences.append(caption[caption.any(1)])  # without its padding
            posts.append(sentences)
        return posts

    def fused_logits(self, batch: Batch) -> Tensor:
        posts = self._sentences(batch)
        sentences = _read(self.word_gru, self.word_attention, [sentence for post in posts for sentence in post])
        by_post = list(sentences.split([len(post) for post in posts]))
        logits: Tensor = self.output(_read(self.sentence_gru, self.sentence_attention, by_post))
        return logits


def _read(gru: nn.GRU, attention: Attention, sequences: list[Tensor]) -> Tensor:
    """One vector for each sequence."""
    items = pad_sequence(sequences, batch_first=True)
    mask = pad_sequence([each.new_ones(len(each), dtype=torch.bool) for each in sequences], batch_first=True)
    pooled: Tensor = attention(run_packed(gru, items, mask), mask)
    return pooled
