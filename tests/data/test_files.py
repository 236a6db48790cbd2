import subprocess
import sys
import zipfile

import pytest
from PIL import Image

from core.data.files import Archive, Folder
from core.errors import DubioError
from core.limits import GB, MB
from core.workspace.sources import Sources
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
