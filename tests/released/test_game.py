"""A game that a release saved in mid-play has every value that it had, and goes on as it did."""

import json
from pathlib import Path

import pytest

from shardkit import Engine, Mirror, Replay
from tests.released.write_game import every_field, matter, painted_pixels, play_on


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("*/game.json")), ids=lambda path: path.parent.name
)
def folder(request):
    return request.param.parent


@pytest.fixture
def known(folder):
    return json.loads((folder / "game.json").read_text())


def assert_shows_the_game(engine, known):
    assert matter(engine) == known["matter"]
    assert painted_pixels(engine) == known["painted"]
    for path in ("coins.value", "lamp/animation.seconds", "lift/mover.leg"):
        assert engine.get(path) == known["fields"][path]


def without_later_fields(present, known):
    if isinstance(present, dict) and isinstance(known, dict):
        return {key: without_later_fields(present.get(key, "gone"), known[key]) for key in known}
    if isinstance(present, list) and isinstance(known, list) and len(present) == len(known):
        return list(map(without_later_fields, present, known))
    return present


def test_its_checkpoint_has_every_field(folder, known):
    engine = Engine.from_checkpoint(folder / "game.save")
    present = every_field(engine)
    assert without_later_fields(present, known["fields"]) == known["fields"]
    assert_shows_the_game(engine, known)


def test_its_spent_and_waiting_rules_and_its_lift_go_on_as_they_did(folder, known):
    assert play_on(Engine.from_checkpoint(folder / "game.save")) == known["later"]


def test_its_scene_still_loads_and_plays(folder):
    engine = Engine.from_file(folder / "game.yaml")
    assert play_on(engine)["coins"] == 1111


def test_its_recording_plays_to_the_end(folder, known):
    with Replay(folder / "game.replay") as replay:
        replay.seek(replay.length)
        assert_shows_the_game(replay.engine, known)


def test_a_mirror_takes_its_messages(folder, known):
    mirror = Mirror(root=folder)
    for line in (folder / "game.hex").read_text().split():
        mirror.receive(bytes.fromhex(line))
        mirror.catch_up()
    assert_shows_the_game(mirror, known)
