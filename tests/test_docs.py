"""The code in the README and the docs runs, a page at a time, from top to bottom."""

import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import pytest

import shardkit
from docs import make_api
from shardkit.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
QUIT_SOON = "import pygame; pygame.display.init(); pygame.time.set_timer(pygame.QUIT, 1200)\n"


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if re.search("```(python|yaml)", p.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_a_pages_code_runs(page, tmp_path):
    """A YAML block starts with a comment that names its file, which the page's Python may load."""
    code, scenes = [], []
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "yaml":
            scenes.append(re.match(r"# (\S+\.yaml)\n", text)[1])
            (tmp_path / scenes[-1]).write_text(text, "utf-8")
        elif language == "python":
            code.append(text)
    script = "\n".join(code)
    script += "".join(
        f"\nimport shardkit; shardkit.Engine.from_file({name!r})"
        for name in scenes
        if name not in script
    )
    (tmp_path / "page.py").write_text(QUIT_SOON * ("pygame.QUIT" in script) + script, "utf-8")
    run = subprocess.run(
        [sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120
    )
    assert run.returncode == 0, run.stderr


def test_the_reference_is_what_the_declarations_say(capsys):
    assert main(["reference"]) == 0
    written = (ROOT / "docs" / "reference.md").read_text("utf-8")
    assert capsys.readouterr().out == written, "run: shardkit reference > docs/reference.md"


def test_the_api_page_is_what_the_docstrings_say():
    written = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert make_api.page() == written, "run: python docs/make_api.py > docs/api.md"


def test_every_public_name_has_a_docstring():
    texts = {}
    for module, names in make_api.public_names().items():
        for name, own in names.items():
            is_code = make_api.is_ours(own)
            texts[module, name] = make_api.about(own) if is_code else make_api.about_value(name)
            members = make_api.members(own, []) if is_code and isinstance(own, type) else {}
            texts |= {(name, member): text for member, (_, text) in members.items()}
    assert [name for name, text in texts.items() if not text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_source_paths_that_a_page_names_are_there(page):
    paths = re.findall(r"`((?:psr|ecs|systems|plugin|tests)/[\w/.]*)`", page.read_text("utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_to_headings_find_them(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text("utf-8")):
        headings = re.findall(
            "^#+ (.*)", (page.parent / (name or page.name)).read_text("utf-8"), re.M
        )
        assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings]


def test_the_changelog_starts_with_the_installed_version(capsys):
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[1]
    assert shardkit.__version__.partition(".dev")[0] == newest
    assert shardkit.__version__ == importlib.metadata.version("shardkit")
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"shardkit {shardkit.__version__}\n"


def test_the_readmes_gif_is_under_3_mb():
    assert (ROOT / "docs" / "play.gif").stat().st_size < 3e6
