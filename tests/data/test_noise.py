import numpy as np
import pytest
from PIL import Image

from core.data.noise import PICTURE_DAMAGE, Noise, PictureDamage, damage_text
from core.data.posts import Picture, Post
from core.errors import DubioError
from tests.support import texture

GREY = Image.new("RGB", (256, 256), (128, 128, 128))
TEXT = " ".join(f"word{i}" for i in range(20))
POSTS = [Post(str(i), TEXT, Picture("grey", bytes)) for i in range(2000)]


def test_gaussian_noise_is_grey_with_a_deviation_of_ten_epsilon():
    pixels = np.asarray(PictureDamage("gaussian", 2)(GREY))
    assert pixels.std() == pytest.approx(20, rel=0.02)
    assert (pixels[..., 0] == pixels[..., 2]).all()


def test_only_wrapping_turns_dark_pixels_bright():
    black = Image.new("RGB", (256, 256))
    assert np.asarray(PictureDamage("gaussian", 1)(black)).max() < 70
    assert (np.asarray(PictureDamage("gaussian", 1, wrap=True)(black)) > 200).mean() == pytest.approx(0.46, abs=0.02)


@pytest.mark.parametrize(
    ("kind", "epsilon", "pictures", "texts"),
    [
        ("gaussian", 5, 0.5, 0.5),
        ("salt-pepper", 5, 0.25, 0.5),
        ("salt-pepper", 10, 0.5, 0.5),
        ("blur", 5, 0.5, 0),
        ("typos", 5, 0, 0.5),
        ("missing-text", 3, 0, 0.3),
        ("gaussian", 0, 0, 0),
    ],
)
def test_the_share_of_posts_that_the_protocol_hits(kind, epsilon, pictures, texts):
    noisy = list(map(Noise(kind, epsilon), POSTS))
    assert np.mean([post.image.edit is not None for post in noisy]) == pytest.approx(pictures, abs=0.04)
    assert np.mean([post.text != TEXT for post in noisy]) == pytest.approx(texts, abs=0.04)


def test_a_salt_and_pepper_hit_is_five_percent_of_each_whatever_epsilon_is():
    edit = next(post.image.edit for post in map(Noise("salt-pepper", 7), POSTS) if post.image.edit)
    pixels = np.asarray(edit(GREY))
    assert [(pixels == value).mean() for value in (0, 255)] == pytest.approx([0.05, 0.05], abs=0.005)


def test_a_post_gets_the_same_noise_in_any_order_and_other_noise_from_another_seed():
    noise = Noise("gaussian", 5, seed=1)
    assert list(map(noise, POSTS[:30])) == list(map(noise, POSTS[29::-1]))[::-1]
    assert list(map(noise, POSTS[:30])) != list(map(Noise("gaussian", 5, seed=2), POSTS[:30]))


@pytest.mark.parametrize("kind", ["blanking", "typos"])
def test_a_text_dial_always_applies_and_only_adds_damage(kind):
    hit = [
        {i for i, word in enumerate(damage_text(TEXT, kind, epsilon, 0).split()) if word != f"word{i}"}
        for epsilon in range(11)
    ]
    assert list(map(len, hit)) == list(range(0, 21, 2))
    assert all(hit[i] < hit[i + 1] for i in range(10))
    assert damage_text("alone", kind, 1, 0) != "alone"


@pytest.mark.parametrize("kind", PICTURE_DAMAGE)
def test_a_picture_dial_grows_with_epsilon(kind):
    clean = texture(0, size=(256, 256))
    gaps = [
        np.abs(np.asarray(PictureDamage(kind, epsilon)(clean), dtype=int) - clean).mean() for epsilon in (1, 4, 7, 10)
    ]
    assert 0 < gaps[0] < gaps[1] < gaps[2] < gaps[3]


@pytest.mark.parametrize("arguments", [("gaussian", 10.5), ("gaussian", -1), ("gaussian", float("nan")), ("fog", 1)])
def test_refusals(arguments):
    with pytest.raises(DubioError):
        Noise(*arguments)
