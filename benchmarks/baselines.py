"""What a user would run instead: float32 and eager, in plain transformers and torchvision."""

import io
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from PIL import Image
from torch import Tensor, nn
from torchvision.models import ResNet152_Weights, resnet152

from core import Post
from core.encoders.hardware import best_hardware
from core.encoders.picture import Siglip
from core.encoders.registry import Encoder
from core.encoders.text import Bert, Multilingual

BATCH = 16


def _pretrained(kind: str, encoder: type[Encoder], **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, kind).from_pretrained(
        encoder.pretrained.repo, revision=encoder.pretrained.revision, **options
    )


def _pictures(posts: Sequence[Post]) -> list[Image.Image]:
    return [Image.open(io.BytesIO(post.image.read())).convert("RGB") for post in posts if post.image]


class PapersStack(nn.Module):
    """BERT-base and ResNet-152. The ResNet's weights are random, which takes the same time."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer, self.frame = _pretrained("AutoTokenizer", Bert), ResNet152_Weights.DEFAULT.transforms()
        self.bert = _pretrained("AutoModel", Bert, attn_implementation="eager")
        self.resnet, self.text_head = resnet152(num_classes=3), nn.Linear(768, 3)
        self.to(best_hardware().device).eval()

    def forward(self, posts: Sequence[Post]) -> Tensor:
        tokens = self.tokenizer([post.text for post in posts], padding=True, truncation=True, return_tensors="pt")
        pixels = torch.stack([self.frame(picture) for picture in _pictures(posts)]).to(self.bert.device)
        logits: Tensor = self.text_head(self.bert(**tokens.to(self.bert.device)).pooler_output) + self.resnet(pixels)
        return logits.cpu()


class PlainEncoders:
    """The multilingual text encoder and SigLIP 2's picture tower, in batches of 16."""

    def __init__(self) -> None:
        self.device, eager = best_hardware().device, {"attn_implementation": "eager"}
        self.tokenizer, self.processor = (
            _pretrained("AutoTokenizer", Multilingual),
            _pretrained("AutoImageProcessor", Siglip),
        )
        self.text_encoder = _pretrained("AutoModel", Multilingual, **eager).to(self.device)
        self.siglip = _pretrained("SiglipVisionModel", Siglip, **eager).to(self.device)

    @torch.inference_mode()
    def __call__(self, posts: Sequence[Post]) -> None:
        for start in range(0, len(posts), BATCH):
            batch = posts[start : start + BATCH]
            tokens = self.tokenizer([post.text for post in batch], padding=True, truncation=True, return_tensors="pt")
            self.text_encoder(**tokens.to(self.device)).last_hidden_state.cpu()
            if pictures := _pictures(batch):
                self.siglip(**self.processor(pictures, return_tensors="pt").to(self.device)).pooler_output.cpu()
