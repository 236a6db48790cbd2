"""Computed tables in the docs, each between the comments <!-- name --> and <!-- end -->."""

import re

import pandas as pd

from core.storage import ROOT


def fill(page: str, name: str, table: pd.DataFrame) -> None:
    rows = [list(table.columns), ["---"] * table.shape[1], *table.fillna("").to_numpy().tolist()]
    lines = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)
    path = ROOT / "docs" / page
    text, count = re.subn(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", lambda _: lines, path.read_text("utf-8"))
    if count != 1:
        raise SystemExit(f"{path} needs one <!-- {name} --> comment.")
    path.write_text(text, "utf-8")
