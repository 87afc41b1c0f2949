"""What a release wrote opens whole."""

import json
from pathlib import Path

import numpy as np
import pygame
import pytest
from solidity import assert_colliders_cover_chunks

from shardkit import Camera, CutEvent, Engine, Mirror, Replay, SplitEvent
from shardkit.cli import main
from shardkit.systems.fracture import Asset
from tests.released.write_files import facts


@pytest.fixture(
    params=sorted(Path(__file__).parent.glob("*/facts.json")), ids=lambda p: p.parent.name
)
def folder(request):
    return request.param.parent


@pytest.fixture
def known(folder):
    return json.loads((folder / "facts.json").read_text())


def _near(value, slack):
    return pytest.approx(value, abs=slack + 1e-9) if isinstance(value, float) else value


def assert_holds(engine, known, slack=0.0, without=()):
    found = json.loads(json.dumps(facts(engine)))
    assert (found["tick"], found["ammo"]) == (known["tick"], known["ammo"])
    assert found["entities"].keys() == known["entities"].keys()
    for entity, row in known["entities"].items():
        assert found["entities"][entity].keys() == row.keys()
        for key in row.keys() - set(without):
            close = (
                row[key] if key in ("name", "tags") else [_near(each, slack) for each in row[key]]
            )
            assert found["entities"][entity][key] == close, (entity, key)


def colors_of_the_flag(engine):
    screen = pygame.Surface((200, 200))
    engine.draw(screen, Camera((400, 560)))
    pixels = pygame.surfarray.array3d(screen)
    return [int((pixels == color).all(axis=2).sum()) for color in ((200, 30, 40), (250, 240, 10))]


def test_a_scene_gives_the_same_world(folder, known):
    assert_holds(Engine.from_file(folder / "scene.yaml"), known["scene"])


def test_a_checkpoint_in_mid_collapse_has_all_that_was_in_it(folder, known):
    engine = Engine.from_checkpoint(folder / "collapse.save")
    assert_holds(engine, known["collapse.save"])
    assert_colliders_cover_chunks(engine)
    hill = engine.entity("hill")
    assert engine.destruction.stress(hill).strain.max() == pytest.approx(known["strain"], rel=0.02)
    assert engine.particles.count == known["collapse.save"]["particles"] > 0
    assert engine.definition("materials", "marble").color[:3] == (255, 255, 240)
    assert min(colors_of_the_flag(engine)) > 120
    info = Engine.checkpoint_info(folder / "collapse.save")
    assert (info.data, info.thumbnail[20, 3].tolist()) == ({"score": 120}, [250, 240, 10])
    assert engine.physics.entities_at((140, 510)) == [hill]
    engine.step()
    assert hill not in engine.physics.entities_at((140, 510))  # the crater that was waiting


def test_a_checkpoint_from_after_a_stressed_structure_was_despawned_opens(folder, known):
    engine = Engine.from_checkpoint(folder / "despawned.save")
    assert_holds(engine, known["despawned.save"])
    engine.step(5)


def test_an_asset_has_its_chunks_and_breaks(folder, known, weightless):
    asset = Asset.load(folder / "gate.npz")
    assert asset.chunks.area.tolist() == pytest.approx(known["gate.npz"]["areas"])
    assert asset.bonds.length.tolist() == known["gate.npz"]["bonds"]
    assert (asset.materials, [joint.type for joint in asset.joints]) == (("", "metal"), ["pivot"])
    gate = weightless.spawn(destructible={"asset": folder / "gate.npz"})
    for piece in weightless.destruction.pieces(gate):
        weightless.destruction.shatter(piece)
    weightless.step()
    areas = [weightless.physics.collider(each).area for each in weightless.destruction.pieces(gate)]
    assert len(areas) >= np.count_nonzero(asset.chunks.support)
    assert sum(areas) == pytest.approx(80 * 40, rel=0.01)


def test_a_mirror_takes_the_messages(folder, known):
    mirror, heard = Mirror(), []
    for kind in (SplitEvent, CutEvent):
        mirror.on(kind, lambda event: heard.append(event.cause))
    for line in (folder / "messages.hex").read_text().split():
        mirror.receive(bytes.fromhex(line))
        mirror.catch_up()
    assert_holds(mirror, known["messages"], slack=0.01, without=["velocity"])
    assert {"carve", "explosion", "shatter"} <= set(heard)
    assert min(colors_of_the_flag(mirror)) > 120


def test_a_recording_plays_the_game_that_was_played_or_says_that_it_may_not(folder, known, recwarn):
    for name, end in (
        ("calm.replay", known["calm.replay"]),
        ("collapse.replay", known["messages"]),
    ):
        with Replay(folder / name) as replay:
            replay.seek(replay.length)
            assert (replay.engine.tick, replay.engine.get("turret/cannon/weapon.ammo")) == (
                end["tick"],
                7,
            )
            if replay.warning is None:
                assert_holds(replay.engine, end, slack=0.01)
            else:
                assert replay.warning in str(recwarn.pop(RuntimeWarning).message)


@pytest.mark.filterwarnings("default::RuntimeWarning")
def test_the_command_says_when_a_first_format_recording_parts_from_its_run(tmp_path, capsys):
    """Colliders are now merged in another way."""
    path = Path(__file__).parent / "54cd9ad" / "collapse.replay"
    assert main(["replay", str(path), "--npz", str(tmp_path / "poses.npz")]) == 0
    assert (
        "This may not be the game that was played: simulated here, tick" in capsys.readouterr().err
    )
