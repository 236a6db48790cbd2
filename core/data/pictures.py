"""Pictures: from a file's bytes to what a person sees."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from ..errors import DubioError
from ..limits import PICTURE_PIXELS

# A closed list: some of Pillow's other readers run outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF")

# Every picture is shrunk to this short side first, so that noise has one scale and a photo
# gets the same answer whatever size it was saved at.
WORKING_SIDE = 256
READING_SIDE = 1_080  # the words in a picture are read at this short side, which holds a phone's screenshot whole
LONGEST_ASPECT = 8

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = PICTURE_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # `open_picture` refuses these itself


def open_picture(data: bytes, name: str, side: int = WORKING_SIDE) -> Image.Image:
    """Decode a picture file as `as_seen` describes. `name` is for messages."""
    if not data:
        raise DubioError(f"The picture {name} is an empty file.")
    with decoding(name):
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        if picture.width * picture.height > PICTURE_PIXELS:
            raise Image.DecompressionBombError
        picture.draft(None, (2 * side, 2 * side))  # JPEG can skip most of the work
        return as_seen(picture, side)


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turn Pillow's errors into a refusal that names the picture. Pillow decodes on first use, not on opening."""
    try:
        yield
    except Image.DecompressionBombError as error:
        raise DubioError(f"The picture {name} is above the limit of {PICTURE_PIXELS // 10**6} megapixels.") from error
    except UnidentifiedImageError as error:
        raise DubioError(
            f"{name} is not a picture that dubio reads (JPEG, PNG, WebP, GIF, TIFF, BMP, HEIC or AVIF)."
        ) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise DubioError(f"The picture {name} is damaged: {str(error).strip().rstrip('.')}.") from error


def as_seen(picture: Image.Image, side: int = WORKING_SIDE) -> Image.Image:
    """Upright, in sRGB, on white where transparent, and no larger than `side` on its short side."""
    picture.load()  # a TIFF turns itself upright here, and drops its orientation tag
    small = _eight_bit(picture)
    if (size := scaled_size(small.size, side)) < small.size:
        small = small.resize(size, Image.Resampling.LANCZOS, reducing_gap=3.0)
    upright = Image.new("RGB", small.size, "white")
    upright.paste(_in_srgb(small, picture.info.get("icc_profile")), mask=small if small.mode == "RGBA" else None)
    orientation = 0x0112
    with suppress(SyntaxError, ValueError, struct.error):  # viewers ignore a broken EXIF block
        upright.getexif()[orientation] = picture.getexif().get(orientation, 1)
    return ImageOps.exif_transpose(upright)


def scaled_size(size: tuple[int, int], side: int) -> tuple[int, int]:
    """`size` with its short side at `side`, or smaller for a very long strip."""
    scale = min(side / min(size), LONGEST_ASPECT * side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _eight_bit(picture: Image.Image) -> Image.Image:
    """In a mode that resizes smoothly. Pillow's own conversion clips deep grey at 255 instead of scaling it."""
    if picture.mode.startswith(("I", "F")):
        grey = np.nan_to_num(np.asarray(picture, dtype=np.float32), copy=picture.mode == "F")
        peak = float(grey.max())
        white = 65535 if picture.mode.startswith("I;16") or peak > 255 else 255 if peak > 1 else 1
        return Image.fromarray((grey * (255 / max(white, peak))).clip(0).round().astype(np.uint8))
    if picture.has_transparency_data:
        return picture.convert("RGBA")
    return picture if picture.mode in ("RGB", "L", "CMYK") else picture.convert("RGB")


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        try:
            source = ImageCms.getOpenProfile(io.BytesIO(profile))
            return (
                ImageCms.profileToProfile(picture, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or picture
            )
        except ImageCms.PyCMSError:
            pass  # viewers ignore a broken profile too
    return picture.convert("RGB")


def picture_bytes(picture: Image.Image, file_format: str = "PNG") -> bytes:
    """`picture` as a file's bytes."""
    buffer = io.BytesIO()
    picture.save(buffer, file_format, quality=88, compress_level=1)
    return buffer.getvalue()
