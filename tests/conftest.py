import math
import os
import textwrap
from pathlib import Path

import pytest

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["SDL_AUDIODRIVER"] = "dummy"
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"

from workshop import workshop

import shardkit


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks as slow all but the first case of each test that is `slow_after_the_first`."""
    begun = set()
    for item in items:
        if item.get_closest_marker("slow_after_the_first"):
            if item.function in begun:
                item.add_marker(pytest.mark.slow)
            begun.add(item.function)


@pytest.fixture(autouse=True)
def exact_pictures(monkeypatch):
    """No picture depends on the machine's speed, even if a test has left a window open."""
    monkeypatch.setattr("shardkit.systems.render.renderer._PAINT_BUDGET", math.inf)


@pytest.fixture
def repository():
    return Path(__file__).parent.parent


@pytest.fixture
def scenes(repository):
    return repository / "tests" / "scenes"


@pytest.fixture
def write(tmp_path):
    def write(text, name="scene.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def load(write):
    def load(text, plugins=(), **options):
        return shardkit.Engine.from_file(write(text), plugins=[workshop, *plugins], **options)

    return load


@pytest.fixture
def refusal(load):
    """The message for a scene that must not load, without the folder."""

    def refusal(text, **options):
        with pytest.raises(shardkit.SceneError) as caught:
            load(text, **options)
        return "\n".join(
            line.rpartition("/scene.yaml:")[2] for line in str(caught.value).split("\n")
        )

    return refusal


@pytest.fixture
def engine():
    with shardkit.Engine(plugins=[workshop]) as engine:
        yield engine


@pytest.fixture
def weightless():
    with shardkit.Engine(settings={"gravity": (0, 0)}) as engine:
        yield engine
