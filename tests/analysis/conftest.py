import pandas as pd
import pytest

from core.data.reading import read_posts


@pytest.fixture
def table_of(tmp_path):
    """Reads a data set with the given columns. The texts are made up, unless they are among them."""

    def read(**columns):
        count = len(next(iter(columns.values())))
        pd.DataFrame({"text": [f"a post, number {i}" for i in range(count)]} | columns).to_csv(
            tmp_path / "posts.csv", index=False
        )
        return read_posts(tmp_path / "posts.csv")

    return read
