import shutil

import pytest
from playwright.sync_api import expect

from core.workspace import shipped
from scripts.browser import chromium, serving, settle

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server_home(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def server(request, server_home):
    """The app, launched with the test module's ARGUMENTS."""
    with serving(server_home, *getattr(request.module, "ARGUMENTS", ())) as address:
        yield address


@pytest.fixture
def visit(browser, server):
    """Opens a path in a new browser session. No page may crash, or ask anything of another host."""
    pages, outside = [], []

    def only_ours(route):
        outside.append(route.request.url)
        route.abort()

    def visit(path="", wait=True, **options):
        page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}} | options)
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(server), only_ours)
        page.goto(f"{server}/{path}", wait_until="commit")
        pages.append(page)
        if wait:
            settle(page)
        return page

    yield visit
    crashes = [page.get_by_test_id("stException").count() for page in pages]
    for page in pages:
        page.close()
    assert not any(crashes) and not outside


@pytest.fixture
def pictures_zip(tmp_path):
    return shutil.make_archive(str(tmp_path / "pictures"), "zip", shipped.EXAMPLES)
