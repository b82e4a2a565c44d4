"""The layering that ARCHITECTURE.md describes, and the links between the manual's pages."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = re.findall(r"^\| `src/(\w+)` \|", (ROOT / "ARCHITECTURE.md").read_text(), re.M)
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def folders_included_by(folder):
    texts = [path.read_text() for path in folder.rglob("*.[ch]pp")]
    return {name for text in texts for name in re.findall(r'^#include "([^"/]+)/', text, re.M)}


def prose_of(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_folder_has_its_place():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir())


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_includes_only_those_above_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], *["tracevet"] * (layer == "api")}
    assert folders_included_by(ROOT / "src" / layer) <= allowed


def test_the_soft_device_includes_only_itself():
    own = {path.name for path in (ROOT / "softdev").iterdir()}
    assert folders_included_by(ROOT / "softdev") <= own


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}
