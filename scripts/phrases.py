"""The vectors of the lexicon's phrases, so that dubio never has to load SigLIP's text tower."""

import safetensors.torch
import torch
from transformers import AutoTokenizer, SiglipTextModel

from core.data.lexicon import phrases
from core.encoders.picture import Siglip


@torch.inference_mode()
def phrase_vectors() -> bytes:
    source = {"pretrained_model_name_or_path": Siglip.pretrained.repo, "revision": Siglip.pretrained.revision}
    tokenizer, tower = AutoTokenizer.from_pretrained(**source), SiglipTextModel.from_pretrained(**source)
    vectors = {}
    for kind, texts in phrases().items():
        ids = tokenizer(texts, padding="max_length", max_length=64, return_tensors="pt").input_ids  # as it was trained
        pooled = torch.cat([tower(piece).pooler_output for piece in ids.split(16)])
        vectors[kind] = torch.nn.functional.normalize(pooled).half()
    return safetensors.torch.save(vectors)
