"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import re
from urllib.parse import unquote, urlsplit

from tests.support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("assets/*/*.md")]


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them: lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each relative link."""
    links = [urlsplit(target) for target in re.findall(r"\]\(([^)\s]+)\)", prose_of(page))]
    return [(page.parent / unquote(link.path or page.name), link.fragment) for link in links if not link.scheme]


def test_every_link_resolves():
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert not broken


def test_the_readme_leads_to_every_page_of_the_docs():
    assert set(ROOT.glob("docs/*.md")) <= {file for file, _ in links_of(ROOT / "README.md")}
