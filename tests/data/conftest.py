import pytest

from core.data.columns import Layout
from core.data.reading import read_posts
from tests.data.made_up import write_files


@pytest.fixture
def read(tmp_path):
    """Writes a table, and perhaps other files around it, and reads it."""

    def read(content, name="posts.csv", among=(), pictures=None, **layout):
        write_files(tmp_path, {name: content, **dict(among)})
        return read_posts(tmp_path / name, Layout(**layout), pictures=pictures and tmp_path / pictures)

    return read
