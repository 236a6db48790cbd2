"""The vectors of the lexicon's phrases, so that dubio never has to load SigLIP's text tower."""

import safetensors.torch
import torch
from transformers import AutoTokenizer, SiglipTextModel

from core.data.lexicon import phrases
from core.encoders.picture import Siglip


@torch.inference_mode()
def text_vectors(texts: list[str], dtype: torch.dtype = torch.float32) -> torch.Tensor:
    """Unit vectors that lie near the pictures that the texts describe."""
    source = {"pretrained_model_name_or_path": Siglip.pretrained.repo, "revision": Siglip.pretrained.revision}
    tokenizer, tower = AutoTokenizer.from_pretrained(**source), SiglipTextModel.from_pretrained(**source, dtype=dtype)
    ids = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt").input_ids  # as it was trained
    return torch.nn.functional.normalize(torch.cat([tower(piece).pooler_output.float() for piece in ids.split(16)]))


def phrase_vectors() -> bytes:
    return safetensors.torch.save({kind: text_vectors(texts).half() for kind, texts in phrases().items()})
