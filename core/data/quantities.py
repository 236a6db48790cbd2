"""Numbers and dates in the forms that people type them. A column is read by one convention throughout."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import DubioError

Floats = NDArray[np.float64]
Hours = NDArray[np.datetime64]

_SIGNS = r"[\s%$€£¥'\x{a0}\x{202f}]"
_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9}
# Each convention's pattern, and its thousands separator. The first that reads the most cells is taken.
_CONVENTIONS = (
    (r"[+-]?(?:(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?|\.\d+)(?:e[+-]?\d\d?|[kmb])?", ","),
    (r"[+-]?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?(?:e[+-]?\d\d?|[kmb])?", "."),
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[t ].*)?|\d{4}-(?:0\d|1[012])"
_YEAR_LAST = r"(\d\d?)([-/.])(\d\d?)[-/.](?:\d{4}|\d\d)(?:,? .*)?"
_SPELLED = rf"(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th)?[ -])?{_MONTH}[ ,-].*\d\d.*"
_ISO_HOUR = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*(?: ?(?:Z|UTC|[+-]\d\d:?\d*))?"
_BELOW_THE_HOUR = r"(\d):\d\d(?::\d\d(?:[.,]\d+)?)?( ?[ap]m\b)?(?: ?(?:[+-]\d\d(?::?\d\d)?|z|utc|gmt|[a-z]{1,3}t)\b)*"
_TIME_HEADER = re.compile(r"(?i)time|date|created|posted|published|taken|utc|epoch")


def read_numbers(cells: pd.Series[str]) -> Floats:
    """NaN where a cell is no number. Codes such as 00123, and ids of more than 15 digits, are none."""
    is_whole = cells.str.fullmatch(r"0|[1-9]\d{0,14}").to_numpy(dtype=bool)
    numbers = np.full(len(cells), np.nan)
    numbers[is_whole] = cells[is_whole].astype("float64[pyarrow]").to_numpy(dtype=float)
    rest = cells[~is_whole].str.replace(_SIGNS, "", regex=True).str.replace("\u2212", "-").str.lower()
    fits = [(rest.str.fullmatch(pattern).to_numpy(dtype=bool), thousands) for pattern, thousands in _CONVENTIONS]
    if _are_grouped_by_dots(numbers[is_whole], rest[fits[0][0]]):
        fits.reverse()
    is_number, thousands = max(fits, key=lambda fit: fit[0].sum())
    digits = rest[is_number].str.replace(thousands, "").str.replace(",", ".")
    scale = digits.str[-1:].map(_SCALES).fillna(1).to_numpy(dtype=float)
    unscaled = digits.str.strip("+kmb").astype("float64[pyarrow]").to_numpy(dtype=float)
    numbers[np.flatnonzero(~is_whole)[is_number]] = unscaled * scale
    return numbers


def _are_grouped_by_dots(wholes: Floats, others: pd.Series[str]) -> bool:
    """As in 950, 1.200 and 12.345. Decimals would vary in length, or else whole numbers would have them too."""
    dotted = others[others.str.contains(".", regex=False)]
    has_groups = dotted.str.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}").all()
    is_no_chance = dotted.nunique() > 2 or dotted.str.endswith("0").any()
    return bool(0 < wholes.max(initial=0) < 1_000 and has_groups and is_no_chance)


def look_like_dates(cells: pd.Series[str], header: str) -> NDArray[np.bool_]:
    """Unix times and 20240131 are dates only under a header that speaks of time."""
    shapes = [_YEAR_FIRST, _YEAR_LAST, _SPELLED]
    if _TIME_HEADER.search(header):
        shapes += [r"[1-3]\d{9}(?:\d{3})?(?:\.\d+)?", r"(?:19|20)\d\d[01]\d[0-3]\d"]
    return cells.str.lower().str.fullmatch("|".join(shapes)).to_numpy(dtype=bool)


def read_hours(cells: pd.Series[str], header: str) -> Hours:
    """Each cell's date and hour on the clock that it was written by, so a post stays on the day that it shows.

    Unix times are in UTC. NaT where a cell is no date.
    """
    # Minutes go first: a million different times then leave a few thousand hours to be parsed.
    is_iso = cells.str.fullmatch(_ISO_HOUR).to_numpy(dtype=bool)
    hours = np.full(len(cells), "NaT", dtype="datetime64[h]")
    codes, distinct = pd.factorize(cells[is_iso].str[:13])
    hours[is_iso] = _as_hours(pd.to_datetime(distinct + ":00", format="ISO8601", errors="coerce"))[codes]
    rows = np.flatnonzero(~is_iso)[look_like_dates(cells[~is_iso], header)]
    rest = cells.iloc[rows].str.lower()
    is_unix = rest.str.fullmatch(r"\d{10,}(?:\.\d+)?").to_numpy(dtype=bool)
    seconds = rest[is_unix].str[:10].astype("int64[pyarrow]").to_numpy(dtype=np.int64)
    hours[rows[is_unix]] = seconds.astype("datetime64[s]")
    codes, distinct = pd.factorize(rest[~is_unix].str.replace(_BELOW_THE_HOUR, r"\1:00\2", regex=True))
    hours[rows[~is_unix]] = _parsed(pd.Series(distinct, dtype=str), header)[codes]
    return hours


def _as_hours(times: pd.DatetimeIndex | pd.Series) -> Hours:
    return np.asarray(times).astype("datetime64[h]")


def _parsed(dates: pd.Series[str], header: str) -> Hours:
    hours = np.full(len(dates), "NaT", dtype="datetime64[h]")
    ends_in_year = dates.str.fullmatch(_YEAR_LAST).to_numpy(dtype=bool)
    for rows, day_first in ((ends_in_year, _is_day_first(dates[ends_in_year], header)), (~ends_in_year, False)):
        times = pd.to_datetime(dates[rows].str.upper(), format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        hours[rows] = _as_hours(times.dt.tz_localize(None))
    return hours


def _is_day_first(dates: pd.Series[str], header: str) -> bool:
    """Whether 03/04/2024 is in April. A number above 12 settles it, and so do dots, which only that order uses."""
    parts = dates.str.extract(_YEAR_LAST)
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first != month_first:
        return bool(day_first)
    if not day_first and ((parts[1] == ".") | (first == second)).all():
        return True
    example = dates[first != second].iloc[0].split()[0].rstrip(",")
    raise DubioError(
        f"The dates in {header!r}, such as {example}, do not show whether the day or the month comes first. "
        "Save them as year-month-day."
    )
