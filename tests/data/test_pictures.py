import numpy as np
import pytest
from PIL import Image

from core.data.pictures import open_picture
from core.data.posts import Picture
from core.errors import DubioError
from tests.support import as_bytes, texture

UPRIGHT = texture(1, (150, 60, 30), (96, 64))


def looks_like(data, expected, tolerance=4):
    seen = open_picture(data, "any.jpg")
    assert (seen.mode, seen.size) == ("RGB", expected.size)
    assert np.abs(np.asarray(seen, dtype=int) - np.asarray(expected.convert("RGB"))).mean() <= tolerance


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "HEIF", "AVIF"])
def test_formats_whatever_the_name_says(file_format):
    looks_like(as_bytes(UPRIGHT, file_format), UPRIGHT)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_photo_taken_sideways_is_turned_upright(file_format):
    exif = Image.Exif()
    exif[0x0112] = 6
    looks_like(as_bytes(UPRIGHT.transpose(Image.Transpose.ROTATE_90), file_format, exif=exif.tobytes()), UPRIGHT)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_lies_on_white(mode):
    options = {"transparency": 0} if mode == "P" else {}
    looks_like(as_bytes(Image.new(mode, (8, 8)), **options), Image.new("RGB", (8, 8), "white"), 0)


@pytest.mark.parametrize("file_format", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled(file_format):
    grey = UPRIGHT.convert("L")
    looks_like(as_bytes(Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), file_format), grey, 0)


def test_cmyk_palettes_and_animations():
    looks_like(as_bytes(UPRIGHT.convert("CMYK"), "JPEG"), UPRIGHT)
    looks_like(as_bytes(UPRIGHT.quantize(256)), UPRIGHT)
    for file_format in ("GIF", "WEBP", "PNG", "MPO"):
        looks_like(as_bytes(UPRIGHT, file_format, save_all=True, append_images=[texture(2, size=(96, 64))]), UPRIGHT)


def test_a_48_megapixel_photo_is_ordinary():
    photo = as_bytes(UPRIGHT.resize((8000, 6000), Image.Resampling.BILINEAR), "JPEG")
    looks_like(photo, UPRIGHT.resize((341, 256), Image.Resampling.BILINEAR))


def test_a_broken_exif_block_is_ignored():
    looks_like(as_bytes(UPRIGHT, exif=b"Exif\0\0broken block"), UPRIGHT)


def test_a_long_strip_stays_small():
    assert open_picture(as_bytes(Image.new("RGB", (50_000, 3))), "strip").size == (2048, 1)


def test_a_pillow_image_is_seen_like_its_file():
    assert Picture.of(Image.new("RGBA", (4, 4))).open().getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty file"), (b"%!PS-Adobe-3.0 EPSF-3.0", "not a picture"), (as_bytes(UPRIGHT)[:300], "damaged")],
    ids=["empty", "other", "cut"],
)
def test_refusals(data, cause):
    with pytest.raises(DubioError, match=f"cat.jpg.*{cause}"):
        open_picture(data, "cat.jpg")
