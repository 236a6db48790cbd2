"""A public demo behind nginx, set up as docs/room.md says, here on loopback."""

import re
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from core.workspace import shipped
from scripts.browser import PRESENTERS_PATH, SECRET, serving, settle, system_nginx, unused_port
from tests.browser.steps import PHONE, post_from, press, scanned
from tests.support import ROOT

HOST = "demo.localhost"  # browsers take it to loopback, and the app knows it only from --public-url

pytestmark = pytest.mark.skipif(
    not (system_nginx() and shutil.which("openssl")), reason="nginx and openssl are not both installed"
)


def nginx_settings(folder, port, upstream):
    """The block from the docs, with its names and ports replaced, in a file that needs nothing outside `folder`."""
    [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "room.md").read_text(encoding="utf-8"), re.DOTALL)
    for documented, here in {
        "/etc/letsencrypt/live/demo.example.org": folder.as_posix(),
        "demo.example.org": HOST,
        "/var/log/nginx/dubio.log": "access.log",
        "listen 443": f"listen 127.0.0.1:{port}",
        "http://127.0.0.1:8501": upstream,
    }.items():
        assert documented in block
        block = block.replace(documented, here)
    buffers = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    return f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {buffers} {block} }}"


@contextmanager
def nginx(port, upstream):
    """Yields the folder of its logs."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -keyout privkey.pem -out fullchain.pem"
        subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
        (folder / "nginx.conf").write_text(nginx_settings(folder, port, upstream))
        with subprocess.Popen([system_nginx(), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                while True:
                    assert proxy.poll() is None, "nginx did not start"
                    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.1)
                yield folder
            finally:
                proxy.kill()


def test_behind_nginx_only_the_secret_tells_the_presenter_from_a_visitor(browser, tmp_path):
    port = unused_port()
    public = f"https://{HOST}:{port}"
    with serving(tmp_path, "--public-url", public) as upstream, nginx(port, upstream) as logs:
        presenter, phone = (browser.new_page(ignore_https_errors=True, **options) for options in ({}, PHONE))
        phone.set_default_timeout(90_000)
        presenter.goto(f"{public}/{PRESENTERS_PATH}")
        settle(presenter)
        assert presenter.url.startswith(f"{public}/Room") and scanned(presenter) == f"{public}/join"
        ours = [cookie for cookie in presenter.context.cookies() if cookie["name"].startswith("dubio")]
        assert len(ours) == 2 and all(cookie["secure"] and cookie["httpOnly"] for cookie in ours)

        phone.goto(f"{public}/join")
        assert post_from(phone, "What a lovely cat!", shipped.EXAMPLES / "cat.jpg")["prediction"]["label"] == "positive"
        phone.get_by_role("button", name="Send to the wall").click()
        presenter.get_by_role("button", name="Open post 1").click()
        expect(presenter.get_by_text("What a lovely cat!")).to_be_visible()

        phone.goto(presenter.url)
        settle(phone)
        expect(phone.get_by_text("The wall and its controls are the presenter's")).to_be_visible()
        (tmp_path / "mine.csv").write_text("text\nthrough the proxy\n")
        press(phone, "Batch", "link")
        expect(phone.get_by_text("25MB per file").first).to_be_attached()
        phone.locator("input[type=file]").first.set_input_files(tmp_path / "mine.csv")
        expect(phone.get_by_role("button", name="Predict")).to_be_enabled()
        logged = (logs / "access.log").read_text()
        assert "/join/answer" in logged and SECRET not in logged and "?" not in logged
