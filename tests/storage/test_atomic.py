import errno
import os
import stat
from pathlib import Path

import pytest

from core import DubioError
from core.storage import atomic
from core.storage.atomic import write_file, write_folder, writing
from core.storage.records import dump_record, read_record


@pytest.mark.skipif(os.name == "nt", reason="needs modes and symbolic links")
def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to("real.csv")
    with writing(link) as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600
        file.write(b"new")
    assert link.is_symlink() and real.read_text() == "new" and stat.S_IMODE(real.stat().st_mode) == 0o600


def test_a_draft_that_a_kill_left_does_not_take_up_a_folder(tmp_path):
    (tmp_path / ".dubio-1.tmp").mkdir()
    write_folder(tmp_path, {"a": b"1"})
    with pytest.raises(DubioError, match="already exists"):
        write_folder(tmp_path, {"a": b"2"})
    assert (tmp_path / "a").read_bytes() == b"1"


def refuse(monkeypatch, method, times):
    """As Windows does while another process has the file open."""
    original, left = getattr(Path, method), iter(range(times))

    def refusing(*arguments):
        if next(left, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return original(*arguments)

    monkeypatch.setattr(atomic, "OPEN_FILES_BLOCK", True)
    monkeypatch.setattr(Path, method, refusing)


def test_on_windows_a_writer_and_a_reader_wait_for_each_other(tmp_path, monkeypatch):
    for method in ("replace", "rename", "read_bytes"):
        refuse(monkeypatch, method, 3)
    write_folder(tmp_path / "training", {"status.json": b""})
    write_file(status := tmp_path / "training" / "status.json", dump_record("training", {"done": 2}))
    assert read_record("training", status) == {"done": 2}


def test_on_windows_a_file_that_stays_open_is_named_and_kept(tmp_path, monkeypatch):
    (path := tmp_path / "open.xlsx").write_text("old")
    refuse(monkeypatch, "replace", 10**9)
    monkeypatch.setattr(atomic, "PATIENCE", 0.05)
    with pytest.raises(DubioError, match=r"open\.xlsx: Access is denied"):
        write_file(path, b"new")
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
