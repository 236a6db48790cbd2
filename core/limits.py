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


def size(count: int) -> str:
    """A byte count as a person would say it."""
    return f"{count / GB:,.1f} GB" if count >= GB else f"{count / MB:,.0f} MB"
