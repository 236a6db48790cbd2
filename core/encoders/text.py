"""The text encoders."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import safetensors
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..data.fingerprints import Prints
from ..data.texts import as_calm_prose, as_prose
from ..data.writing_systems import with_unknown_scripts_masked
from . import pins
from .base import SAMPLES, Encoder, Outputs, device_of, from_transformers
from .hub import Files
from .int8.runtime import Int8Network, return_freed_memory
from .tensor_files import StoredEmbedding, StoredTable

if TYPE_CHECKING:
    from onnx import ModelProto

    from .int8.graph import Graph


class TextEncoder(Encoder):
    modality = "text"
    width = token_width = 768
    most_tokens = 512

    @cached_property
    def tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.pretrained.fetch_tokenizer()))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # a typed "<pad>" is text like any other
        return tokenizer

    def prepare(self, text: str) -> str:
        """What the network reads of a text."""
        return " ".join(text.split())

    def cuts(self, prepared: str) -> bool:
        """Whether the network sees only the start of the text."""
        return len(prepared.encode()) + 2 > self.most_tokens and len(self.tokenizer.encode(prepared)) > self.most_tokens

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """In tokens."""
        return [min(self.most_tokens, len(each)) for each in self.tokenizer.encode_batch_fast(list(texts))]

    def token_ids(self, texts: Sequence[str]) -> list[Tensor]:
        encodings = self.tokenizer.encode_batch(list(texts))
        return [torch.tensor(each.ids[:-1][: self.most_tokens - 1] + each.ids[-1:]) for each in encodings]

    def learned(self) -> Prints:
        """The fingerprints of the labelled posts' texts that it has learned from."""
        return np.empty(0, dtype=np.uint64)


class _Transformer(TextEncoder):
    padding: ClassVar[int]  # its token's id

    def run(self, network: nn.Module, items: Sequence[str]) -> Outputs:
        ids, padding = self.token_ids(items), self.padding
        span = self._span_of_lengths(network)
        group_of = [(len(own) - 1) // span for own in ids]
        found: dict[int, tuple[Tensor, Tensor]] = {}
        for group in set(group_of):
            rows = [row for row, own in enumerate(group_of) if own == group]
            batch = pad_sequence([ids[row] for row in rows], True, padding).to(device_of(network))
            for row, states, pooled in zip(rows, *self._states(network, batch, batch != padding), strict=True):
                found[row] = pooled, states[: len(ids[row])]
        return Outputs(*zip(*(found[row] for row in range(len(ids))), strict=True))

    def _span_of_lengths(self, network: nn.Module) -> int:
        """How many different lengths of text are padded to go through the network together."""
        if isinstance(network, Int8Network) or (self.hardware.dtype == torch.bfloat16 and not network.training):
            return 1  # padding would change the rounding enough to tie a text's answer to its batch
        if network.training and device_of(network).type == "cpu":
            return 20  # otherwise nearly half of a shuffled batch is padding
        return self.most_tokens

    @abstractmethod
    def _states(self, network: nn.Module, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The token vectors (batch, tokens, width) and the pooled ones (batch, width)."""


class Roberta(_Transformer):
    """The mean over tokens of hidden states 7 to 11. The twelfth layer serves word prediction, and is dropped."""

    pretrained = pins.ROBERTA
    pooled_states = range(7, 12)
    padding = 1
    convertible = True
    samples = "english.txt"
    int8_words = False  # whether the table of word vectors is so large that the conversion rounds it too

    def prepare(self, text: str) -> str:
        return as_prose(text)

    def _load(self, files: Files) -> nn.Module:
        network = from_transformers("RobertaModel", files, ("lm_head.",), add_pooling_layer=False)
        layers = list(network.get_submodule("encoder.layer").children())
        network.set_submodule("encoder.layer", nn.ModuleList(layers[: self.pooled_states[-1]]))
        return network

    def _states(self, network: nn.Module, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        if isinstance(network, Int8Network):
            return network.forward(ids)
        layers = network(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        states = torch.stack(layers[self.pooled_states[0] :]).float().mean(0)
        return states, (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def _samples(self) -> list[str]:
        return [self.prepare(text) for text in (SAMPLES / self.samples).read_text("utf-8").splitlines()]

    def _blueprint(self, graph: Graph, network: nn.Module) -> ModelProto:
        from .int8.blueprints import roberta

        vars(self).pop("tokenizer", None)  # up to 300 MB, which the graph needs more. It loads again on use.
        return_freed_memory()
        return roberta(graph, network, self.pooled_states, self.int8_words)


class Multilingual(Roberta):
    """XLM-RoBERTa, distilled so that a sentence has one vector in any of 50 languages: the mean of its last states."""

    pretrained = pins.MULTILINGUAL
    pooled_states = range(12, 13)
    samples = "multilingual.txt"
    int8_words = True

    def prepare(self, text: str) -> str:
        return with_unknown_scripts_masked(as_calm_prose(text))

    def _load(self, files: Files) -> nn.Module:
        return from_transformers("XLMRobertaModel", files, ("pooler.",), add_pooling_layer=False)

    def _load_for_conversion(self, files: Files) -> nn.Module:
        """The table of word vectors is 770 MB, and stays on disk."""
        words = "embeddings.word_embeddings"
        network = from_transformers(
            "XLMRobertaModel", files, ("pooler.", words), {"vocab_size": self.padding + 1}, add_pooling_layer=False
        )
        network.set_submodule(words, StoredEmbedding(StoredTable(files["model.safetensors"], f"{words}.weight")))
        return network


class Bert(_Transformer):
    """The paper's text encoder: BERT's pooler output, on the text as it is."""

    pretrained = pins.BERT
    padding = 0

    def _load(self, files: Files) -> nn.Module:
        return from_transformers("BertModel", files)

    def _states(self, network: nn.Module, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        output = network(input_ids=ids, attention_mask=mask)
        return output.last_hidden_state, output.pooler_output


class WordPieces(TextEncoder):
    """The stand-in for GloVe: BERT's table of word pieces, scaled to unit variance. The pooled feature is their sum.

    Each token's vector has one more value at its end, the number of its sentence.
    """

    pretrained = Bert.pretrained
    token_width = TextEncoder.width + 1
    recipe = 3
    cached = False

    def prepare(self, text: str) -> str:
        return as_prose(text)

    def _load(self, files: Files) -> nn.Module:
        with safetensors.safe_open(files["model.safetensors"], "pt") as weights:
            table = weights.get_tensor("bert.embeddings.word_embeddings.weight")
        centred = table - table.mean(0)
        words: nn.Module = nn.Embedding.from_pretrained(centred / centred.std())
        return words

    def run(self, network: nn.Module, items: Sequence[str]) -> Outputs:
        stops = torch.tensor([self.tokenizer.token_to_id(mark) for mark in ".!?"])
        pooled, tokens = [], []
        for ids in self.token_ids(items):
            ids = ids[1:-1] if len(ids) > 2 else ids[:1]  # a text of no words keeps its start mark
            stop = torch.isin(ids, stops)
            starts = torch.cat([torch.zeros(1), stop[:-1] & ~stop[1:]])
            vectors = network(ids.to(device_of(network)))
            pooled.append(vectors.sum(0))
            tokens.append(torch.cat([vectors, starts.cumsum(0)[:, None].to(vectors)], 1))
        return Outputs(pooled, tokens)
