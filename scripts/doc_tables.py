"""Computed tables in the docs, each between the comments <!-- name --> and <!-- end -->."""

import pandas as pd

from core.storage.paths import ROOT


def fill(page: str, name: str, table: pd.DataFrame) -> None:
    rows = [list(table.columns), ["---"] * table.shape[1], *table.fillna("").to_numpy().tolist()]
    lines = "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)
    path = ROOT / "docs" / page
    before, mark, rest = path.read_text("utf-8").partition(f"<!-- {name} -->\n")
    if not mark:
        raise SystemExit(f"{path} needs the comment <!-- {name} -->.")
    path.write_text(before + mark + lines + rest[rest.index("<!-- end -->") :], "utf-8")
