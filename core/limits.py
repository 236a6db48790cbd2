"""The largest input that dubio takes. docs/input.md lists the same figures."""

MB = 2**20
GB = 2**30

PICTURE_BYTES = 200 * MB
PICTURE_PIXELS = 210_000_000  # above a 200-megapixel phone camera
TEXT_CHARACTERS = 100_000
TABLE_BYTES = 1 * GB  # on disk, and again once a workbook or Parquet file is unpacked
TABLE_COLUMNS = 2_000
ZIP_BYTES = 20 * GB  # unpacked
UPLOAD_BYTES = 500 * MB

# From a visitor of a shared app. docs/room.md lists these.
VISITOR_UPLOAD_BYTES = 25 * MB
PHONE_PHOTO_BYTES = 5 * MB  # the phone's page shrinks a photo to about a tenth of this
PHONE_PHOTO_PIXELS = 50_000_000
PHONE_TEXT_CHARACTERS = 1_000


def size(count: int) -> str:
    """A byte count as a person would say it."""
    return f"{count / GB:,.1f} GB" if count >= GB else f"{count / MB:,.0f} MB"
