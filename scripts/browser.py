"""Driving the real app in Chromium, for tests, benchmarks and screenshots.

Run as a script, it installs a Chromium if there is none, and on Debian also the nginx that one test puts in front.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from core.room.access import SECRET_VARIABLE, new_token

ROOT = Path(__file__).resolve().parents[1]
DUBIO = (sys.executable, "-c", "import sys; from core.cli import main; sys.exit(main())")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 180_000  # milliseconds; the first answer waits for the encoders
SECRET = new_token()  # of the presenter, in every shared app that `serving` starts
PRESENTERS_PATH = f"presenter?key={SECRET}"


def system_chromium() -> str | None:
    names = (os.environ.get("DUBIO_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_chromium(), args=QUIET)
        yield browser
        browser.close()


def unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serving(home: Path, *arguments: object, command: Sequence[str] = DUBIO, folder: Path = ROOT) -> Iterator[str]:
    """Run the app on loopback with its user data in `home`, and yield its address."""
    port = unused_port()
    environment = os.environ | {"DUBIO_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true", SECRET_VARIABLE: SECRET}
    address, direct = f"http://127.0.0.1:{port}", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    full_command = [*command, *map(str, arguments), "--port", str(port)]
    with subprocess.Popen(full_command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            for _ in range(1200):
                with suppress(OSError), direct.open(f"{address}/_stcore/health", timeout=5):
                    break
                if server.poll() is not None:
                    raise RuntimeError("The app did not start.")
                time.sleep(0.1)
            yield address
        finally:
            if os.name == "nt":  # where `dubio app` cannot become the server, and starts it as a child
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(server.pid)], capture_output=True)
            server.kill()


def settle(page: Page) -> None:
    """Wait until no script runs and no progress bar shows."""
    page.wait_for_function(
        """() => {
            const busy = '[data-stale=true], .stProgress, [data-testid*=Skeleton], .stSpinner';
            const idle = document.querySelector('[data-test-script-state=notRunning] .st-key-navigation');
            if (!idle || document.querySelector(busy)) window.idleSince = 0;
            else return performance.now() - (window.idleSince ||= performance.now()) > 400 && !(window.idleSince = 0);
        }""",
        timeout=PATIENCE,
        polling=50,
    )


def box_centre(page: Page, pick: str) -> tuple[float, float]:
    """Where on the screen the box of a chart with this `pick` is."""
    found = page.wait_for_function(
        """pick => {
            const bar = [...document.querySelectorAll('.js-plotly-plot .bars .point')].find(
                point => point.parentNode.__data__[0].trace.customdata[point.__data__.i][0] === pick);
            bar?.scrollIntoView({block: 'nearest'});
            const box = bar?.getBoundingClientRect();
            return box && [box.x + box.width / 2, box.y + box.height / 2];
        }""",
        arg=pick,
    )
    x, y = found.json_value()
    return x, y


def click_box(page: Page, pick: str) -> None:
    """A real click. Plotly acts only on what it has seen the pointer over."""
    page.mouse.move(*box_centre(page, pick), steps=3)
    hovered = "[...document.querySelectorAll('.js-plotly-plot')].map(plot => plot._hoverdata?.[0]?.customdata?.[0])"
    page.wait_for_function(f"pick => {hovered}.includes(pick)", arg=pick)
    page.mouse.down()
    page.mouse.up()


def system_nginx() -> str | None:
    """Debian keeps it in a folder that is only on root's PATH."""
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def install() -> None:
    missing = [name for name, found in (("chromium", system_chromium()), ("nginx", system_nginx())) if not found]
    if missing and shutil.which("apt-get") and os.geteuid() == 0 and "ID=debian" in Path("/etc/os-release").read_text():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", *missing], check=True)
    elif "chromium" in missing:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install()
