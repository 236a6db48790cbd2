"""What a user would run instead: transformers and torchvision with their defaults, and float32 ONNX Runtime."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor, nn
from torchvision.models import ResNet152_Weights, resnet152

from core import Post
from core.encoders.hardware import best_hardware
from core.encoders.picture import Siglip
from core.encoders.registry import Encoder
from core.encoders.text import Bert, Multilingual

BATCH = 16


def pretrained(kind: str, encoder: type[Encoder], **options: Any) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return getattr(transformers, kind).from_pretrained(
        encoder.pretrained.repo, revision=encoder.pretrained.revision, **options
    )


def pictures_of(posts: Sequence[Post]) -> list[Image.Image]:
    return [Image.open(io.BytesIO(post.image.read())).convert("RGB") for post in posts if post.image]


def batches(posts: Sequence[Post]) -> Iterator[Sequence[Post]]:
    return (posts[start : start + BATCH] for start in range(0, len(posts), BATCH))


class PapersStack(nn.Module):
    """BERT-base and ResNet-152. The ResNet's weights are random, which takes the same time."""

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer, self.frame = pretrained("AutoTokenizer", Bert), ResNet152_Weights.DEFAULT.transforms()
        self.bert = pretrained("AutoModel", Bert)
        self.resnet, self.text_head = resnet152(num_classes=3), nn.Linear(768, 3)
        self.to(best_hardware().device).eval()

    @torch.inference_mode()
    def forward(self, posts: Sequence[Post]) -> Tensor:
        tokens = self.tokenizer([post.text for post in posts], padding=True, truncation=True, return_tensors="pt")
        pixels = torch.stack([self.frame(picture) for picture in pictures_of(posts)]).to(self.bert.device)
        logits: Tensor = self.text_head(self.bert(**tokens.to(self.bert.device)).pooler_output) + self.resnet(pixels)
        return logits.cpu()


class PlainPictures:
    """SigLIP 2's picture tower, in batches of 16."""

    def __init__(self) -> None:
        self.processor = pretrained("AutoImageProcessor", Siglip)
        self.siglip = pretrained("SiglipVisionModel", Siglip).to(best_hardware().device)

    @torch.inference_mode()
    def __call__(self, posts: Sequence[Post]) -> NDArray[np.float32]:
        inputs = (self.processor(pictures_of(batch), return_tensors="pt") for batch in batches(posts))
        return torch.cat([self.siglip(**each.to(self.siglip.device)).pooler_output for each in inputs]).cpu().numpy()


class PlainTexts:
    """The multilingual encoder's mean over tokens, in batches of 16."""

    def __init__(self) -> None:
        self.tokenizer = pretrained("AutoTokenizer", Multilingual)
        self.network = pretrained("AutoModel", Multilingual).to(best_hardware().device)

    @torch.inference_mode()
    def __call__(self, posts: Sequence[Post]) -> NDArray[np.float32]:
        means = []
        for batch in batches(posts):
            tokens = self.tokenizer([post.text for post in batch], padding=True, truncation=True, return_tensors="pt")
            states = self.network(**tokens.to(self.network.device)).last_hidden_state
            mask = tokens["attention_mask"][..., None]
            means.append((states * mask).sum(1) / mask.sum(1))
        return torch.cat(means).cpu().numpy()


def text_pipeline() -> Any:
    """The multilingual encoder as a classifier. Its head is random, which takes the same time."""
    network = pretrained("AutoModelForSequenceClassification", Multilingual, num_labels=3)
    return transformers.pipeline("text-classification", network, tokenizer=pretrained("AutoTokenizer", Multilingual))
