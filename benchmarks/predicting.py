"""Batch prediction, against the same encoders in plain transformers: float32, eager, batches of 16."""

import io
import time
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
import transformers
from PIL import Image

from core import Post, Predictor, read_posts
from core.models.cache import FeatureCache
from core.models.encoders import Roberta, Siglip
from core.models.hardware import best_hardware

from .made_up import write_posts

BATCH = 16


def _plain_encoders() -> Callable[[Sequence[Post]], None]:
    device, eager = best_hardware().device, {"attn_implementation": "eager"}
    text, picture = (
        {"pretrained_model_name_or_path": e.checkpoint.repo, "revision": e.checkpoint.revision}
        for e in (Roberta, Siglip)
    )
    tokenizer, roberta = (
        transformers.AutoTokenizer.from_pretrained(**text),
        transformers.AutoModel.from_pretrained(**text, **eager).to(device),
    )
    processor = transformers.AutoImageProcessor.from_pretrained(**picture)
    siglip = transformers.SiglipVisionModel.from_pretrained(**picture, **eager).to(device)

    @torch.inference_mode()
    def encode(posts: Sequence[Post]) -> None:
        for start in range(0, len(posts), BATCH):
            batch = posts[start : start + BATCH]
            tokens = tokenizer([post.text for post in batch], padding=True, truncation=True, return_tensors="pt")
            roberta(**tokens.to(device)).last_hidden_state.cpu()
            if pictures := [Image.open(io.BytesIO(post.image.read())).convert("RGB") for post in batch if post.image]:
                siglip(**processor(pictures, return_tensors="pt").to(device)).pooler_output.cpu()

    return encode


def _seconds(work: Callable[[Sequence[Post]], object], posts: Sequence[Post]) -> float:
    start = time.perf_counter()
    work(posts)
    return time.perf_counter() - start


def run(options: Namespace, scratch: Path) -> None:
    posts = read_posts(options.data or write_posts(scratch, options.posts, options.posts)).posts()[: options.posts]
    predictor = Predictor(Predictor.load().model, FeatureCache(scratch))
    predictor.warm_up()
    plain = _plain_encoders()
    plain(posts[:2])
    times = {"plain transformers": 0.0, "dubio, cache empty": 0.0}
    for half in (posts[: len(posts) // 2], posts[len(posts) // 2 :]):  # in turns, so that a drifting clock hits both
        times["plain transformers"] += _seconds(plain, half)
        times["dubio, cache empty"] += _seconds(predictor.table, half)
    times["dubio, the same posts again"] = _seconds(predictor.table, posts)
    print(f"\nPredicting {len(posts)} posts")
    for name, seconds in times.items():
        print(f"  {name:<30}{1000 * seconds / len(posts):8.1f} ms a post {times['plain transformers'] / seconds:8.2f}x")
