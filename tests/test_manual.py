"""The manual's links lead somewhere."""

import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.side_by_side

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def links_of(page):
    """Each link within the repository, as a path and an anchor."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub("`[^`]*`", "", prose_of(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    """GitHub makes an anchor of each heading in this way."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose_of(page))}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    assert [f"{path}#{anchor}" for path, anchor in links_of(page)
            if not path.exists() or (anchor and anchor not in anchors_of(path))] == []


def test_the_readme_links_to_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links_of(PAGES[0])} == set()
