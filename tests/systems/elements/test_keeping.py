"""Fire, water and forces are saved, mirrored and replayed, and can be written in Tiled."""

import pytest
from mirrors import Party, assert_in_step
from pictures import assert_draw_alike
from tiled_maps import Maps, cells, says, sheet, thing

import shardkit as sk

VIEW = sk.Camera((640, 400), zoom=0.3)
STARTS = {
    "burning_bridge": lambda engine: engine.fire.ignite((600, 366), 90),
    "dam": lambda engine: (
        engine.destruction.carve((470, 450), 60),
        engine.water.pour((900, 0), 999),
    ),
    "planet": lambda engine: engine.destruction.explode((150, -130), 90, 1, 300),
}


@pytest.fixture(params=STARTS)
def game(request, repository):
    engine = sk.Engine.from_file(repository / "examples" / request.param / "game.yaml")
    return engine, lambda: STARTS[request.param](engine)


@pytest.mark.slow_after_the_first
def test_a_loaded_game_draws_alike_and_goes_on_alike(game, tmp_path):
    engine, start = game
    start()
    engine.step(140)
    engine.save(tmp_path / "save", sync=True)
    loaded = sk.Engine.from_checkpoint(tmp_path / "save")
    assert_draw_alike(engine, loaded, VIEW)
    for each in engine, loaded:
        each.step(150)
    assert loaded.state_hash() == engine.state_hash()


@pytest.mark.slow_after_the_first
def test_a_mirror_and_a_replay_follow(game, tmp_path):
    engine, start = game
    party = Party(engine)
    mirror = party.join()
    with engine.record(tmp_path / "run", check_every=20):
        start()
        party.step(100)
    assert_in_step(engine, mirror)
    assert_draw_alike(engine, mirror, VIEW)
    assert mirror.water.area == pytest.approx(engine.water.area)
    assert list(map(mirror.fire.burning, engine.entities())) == list(
        map(engine.fire.burning, engine.entities())
    )
    with pytest.raises(sk.ShardkitError, match="authority"):
        mirror.fire.ignite((0, 0), 5)
    with sk.Replay(tmp_path / "run") as replay:
        assert replay.verify() is None


def test_a_mirror_is_sent_nothing_for_still_water(repository):
    engine = sk.Engine.from_file(repository / "examples/dam/game.yaml")
    engine.step(600)
    sent = []
    for each in engine, sk.Engine():
        party = Party(each)
        party.join()
        party.step(2)
        before = party.bytes
        party.step(60)
        sent.append(party.bytes - before)
    assert engine.water.area > 0
    assert sent[0] <= sent[1] + 4 < 100  # which tells that time passes


def test_they_can_be_written_in_tiled(tmp_path):
    pond = thing(says({"water.flows": True}), x=8, y=0, width=8, height=8)
    wind = says({"force_zone.gravity": True, "directional.acceleration": "[50, 0]"})
    parts = (
        sheet(),
        cells("1.1|111", says(solid=True)),
        pond,
        thing(wind, x=0, y=-40, width=8, height=8),
    )
    engine = Maps(tmp_path).load(*parts, scene="settings: {}")
    engine.step(30)
    assert engine.water.area == pytest.approx(64)
    assert engine.physics.gravity_at((4, -36)) == (50, 900)
