"""Makes the manual a site: `sphinx-build -W -c docs . build/site`, from the project's root.

The README is its first page, and that page's tables of links are its table of contents.
"""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

project = html_title = "shardkit"
extensions = ["myst_parser"]
html_theme = "furo"
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "examples/README.md", "tests/released/README.md"]
myst_heading_anchors = 4
html_show_copyright = html_copy_source = False


def add_contents(_: Sphinx, page: str, source: list[str]) -> None:
    """Gives the README a hidden list of pages for each of its tables under "Documentation"."""
    if page != root_doc:
        return
    tables = re.findall(r"^\| (to [\w ]+) \| \|\n((?:\|.*\n)+)", source[0], re.M)
    for caption, rows in [
        *tables,
        ("to change it", "(CONTRIBUTING.md) (tests/released/README.md)"),
    ]:
        pages = "\n".join(re.findall(r"\(([\w/]+)\.md\)", rows))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{pages}\n```\n"


def add_index(app: Sphinx, error: Exception | None) -> None:
    """Has the README open where a browser looks first."""
    if error is None:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
