import functools
import multiprocessing
import os
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest
from PIL import Image

from core.data.archives import Archive
from core.data.files import Folder
from core.errors import DubioError
from core.limits import GB, MB
from core.workspace.sources import Sources
from tests.data.made_up import zipped
from tests.support import ROOT, as_bytes, texture


@pytest.fixture(params=["folder", "zip"])
def files(request, tmp_path):
    content = {"pics/Café.JPG": b"right", "other/x.jpg": b"other"}
    if request.param == "zip":
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            for name, data in content.items():
                archive.writestr(name, data)
        return Archive.open(tmp_path / "a.zip")
    for name, data in content.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(data)
    return Folder(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "pics/Café.JPG",
        r"pics\Café.JPG",
        r".\PICS\cafe\u0301.jpg".replace(r"\u0301", "\u0301"),
        r"C:\Users\me\pics\Café.JPG",
    ],
)
def test_paths_as_windows_and_macos_write_them(files, name):
    files.expect([name])
    assert files.read(name, MB) == b"right"


@pytest.mark.parametrize("name", ["pics/x.jpg", "pics", "a\0b", "x" * 5000])
def test_another_file_never_stands_in(files, name):
    with pytest.raises(DubioError):
        files.read(name, MB)


@pytest.mark.parametrize("root", ["", "C:/me/"])
def test_a_missing_picture_is_not_replaced_by_its_namesake(tmp_path, root):
    (tmp_path / "1.jpg").write_text("a cat")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("1.jpg", "a cat")
    for files in (Folder(tmp_path), Archive.open(tmp_path / "a.zip")):
        files.expect([f"{root}cats/1.jpg", f"{root}dogs/1.jpg"])
        with pytest.raises(DubioError):
            files.read(f"{root}dogs/1.jpg", MB)


def test_a_zip_of_a_folders_contents_with_unmarked_utf8_names(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cafXX.jpg", "right")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"cafXX", "café".encode()))
    (files := Archive.open(tmp_path / "a.zip")).expect(["pics/café.jpg"])
    assert files.read("pics/café.jpg", MB) == b"right"


def test_an_ambiguous_name_in_a_zip_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("cats/1.jpg", "a")
        archive.writestr("dogs/1.jpg", "b")
    with pytest.raises(DubioError, match=r"cats/1\.jpg or dogs/1\.jpg"):
        Archive.open(tmp_path / "a.zip").read("1.jpg", MB)


def test_an_upload_stays_in_its_folder(tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(as_bytes(texture(0)))
    with zipfile.ZipFile(tmp_path / "pictures.zip", "w") as archive:
        archive.writestr("../../../escaped.png", "x")
    table = f"image\n{secret}\n../../../secret.png\n..\\..\\..\\secret.png\n".encode()
    for pictures in (None, ("p.zip", (tmp_path / "pictures.zip").read_bytes())):
        source = Sources(tmp_path / "user").store(("../../evil.csv", table), pictures)
        assert source.path.startswith(str(tmp_path / "user" / "uploads"))
        for post in source.read().posts():
            with pytest.raises(DubioError):
                post.image.read()
    assert {path.name for path in tmp_path.iterdir()} == {"secret.png", "pictures.zip", "user"}


def declaring(path, name, declared):
    """A small zip whose directory says that its one member unpacks to `declared` bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, "x")
        archive.getinfo(name).file_size = declared


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


TOO_LARGE = {
    "pixels.png": (lambda path: Image.new("1", (20_000, 20_000)).save(path), "210 megapixels"),
    "bytes.jpg": (lambda path: sparse(path, 3 * GB), "limit is 200 MB"),
    "table.csv": (lambda path: sparse(path, 3 * GB), "limit is 1.0 GB"),
    "all.zip": (lambda path: declaring(path, "posts.csv", 30 * GB), "limit is 20.0 GB"),
    "member.zip": (lambda path: declaring(path, "posts.csv", 3 * GB), "limit is 1.0 GB"),
    "book.xlsx": (lambda path: declaring(path, "xl/sharedStrings.xml", 3 * GB), "limit is 1.0 GB"),
    "text": (None, "limit is 100,000"),
}
CAPPED = """import resource, sys
from core.cli import main
resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20, 700 * 2**20))
sys.exit(main())"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
@pytest.mark.parametrize("name", TOO_LARGE)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path, name, monkeypatch):
    make, cause = TOO_LARGE[name]
    if make:
        make(tmp_path / name)
    arguments = ["--text", "a" * 100_001] if name == "text" else ["--image"] * name.endswith("g") + [tmp_path / name]
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # its buffers per core would count against the cap
    result = subprocess.run(
        [sys.executable, "-c", CAPPED, "predict", *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 2 and cause in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("São João.jpg", "cp850"),
        ("Grüße.jpg", "cp437"),
        ("фото.jpg", "cp866"),
        ("照片.jpg", "gbk"),
        ("表.jpg", "cp932"),
    ],
)
def test_a_zip_made_on_windows_keeps_its_names(tmp_path, name, code_page):
    stand_in = "X" * len(name.encode(code_page))
    (path := tmp_path / "a.zip").write_bytes(
        zipped({stand_in: "right"}).replace(stand_in.encode(), name.encode(code_page))
    )
    assert Archive.open(path).read(name, MB) == b"right"
    assert Archive.open(path, None if code_page in ("cp850", "cp437") else code_page).names() == [name]


def test_a_name_that_7zip_repeats_in_unicode(tmp_path):
    member, name = zipfile.ZipInfo("XX.jpg"), "猫.jpg".encode()
    member.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32("猫.jpg".encode("gbk"))) + name
    (path := tmp_path / "a.zip").write_bytes(zipped({member: "right"}).replace(b"XX.jpg", "猫.jpg".encode("gbk")))
    assert Archive.open(path).names() == ["猫.jpg"]


@pytest.mark.parametrize(("field", "value", "cause"), [("compress_type", 9, "Deflate64"), ("flag_bits", 1, "password")])
def test_what_a_zip_cannot_unpack_is_named(tmp_path, field, value, cause):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", "x")
        setattr(archive.getinfo("a.csv"), field, value)
    with pytest.raises(DubioError, match=cause):
        Archive.open(tmp_path / "a.zip").read("a.csv", MB)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_reads_a_zip_through_a_handle_of_its_own(tmp_path):
    content = {f"{number}.jpg": bytes([number]) * 20_000 for number in range(3)}
    (tmp_path / "a.zip").write_bytes(zipped(content))
    archive = Archive.open(tmp_path / "a.zip")
    assert archive.read("0.jpg", MB) == content["0.jpg"]
    position = functools.partial(os.lseek, archive._zip.handle().fp.fileno(), 0, os.SEEK_CUR)
    before = position()
    worker = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(archive.read("2.jpg", MB) != content["2.jpg"])
    )
    worker.start()
    worker.join()
    assert worker.exitcode == 0 and position() == before


class WindowsPath(PureWindowsPath):
    def resolve(self):
        return self


@pytest.fixture
def windows(monkeypatch):
    """A made-up Windows disk behind core.data.files, and the paths that were looked up on it."""
    present = {
        WindowsPath(r"C:\Users\me\Pictures\1.jpg"),
        WindowsPath(r"C:\posts\1.jpg"),
        WindowsPath(r"C:\posts\2.jpg"),
    }
    asked = []

    def is_file(path):
        asked.append(WindowsPath(path))
        return asked[-1] in present

    def is_folder(path):
        asked.append(WindowsPath(path))
        return any(asked[-1] in each.parents for each in present)

    def exists(path):
        return is_file(path) or is_folder(path)

    paths = SimpleNamespace(isfile=is_file, isdir=is_folder, exists=exists, commonprefix=os.path.commonprefix)
    status = SimpleNamespace(st_size=1, st_mtime_ns=1)
    fake = SimpleNamespace(path=paths, access=lambda *_: False, R_OK=os.R_OK, stat=lambda _: status)
    monkeypatch.setattr("core.data.files.os", fake)
    return asked


def test_on_windows_a_full_path_means_that_file_and_no_namesake(windows):
    names = [r"C:\Users\me\Pictures\1.jpg", r"C:\Users\me\Pictures\2.jpg"]
    (folder := Folder(WindowsPath(r"C:\posts"))).expect(names)
    assert [folder.locate(name) for name in names] == [WindowsPath(names[0]), None]
    folder.expect([r"D:\old\2.jpg"])
    assert folder.locate(r"D:\old\2.jpg") == WindowsPath(r"C:\posts\2.jpg")


@pytest.mark.parametrize(
    "name",
    [
        r"\\host\share\3.jpg",
        "//host/share/3.jpg",
        r"\\?\UNC\host\share\3.jpg",
        r"C:\Users\me\Pictures\3.jpg",
        r"\Users\3.jpg",
        "D:3.jpg",
        r"a\D:\3.jpg",
        r"..\Users\me\Pictures\1.jpg",
    ],
)
def test_on_windows_an_upload_looks_up_nothing_outside_its_folder(windows, name):
    (folder := Folder(WindowsPath(r"C:\posts"), confined=True)).expect([name])
    assert folder.locate(name) is None and folder.stamp(name) == ""
    assert all(path.is_relative_to(folder.root) and ".." not in path.parts for path in windows)
