"""Shards are saved, rewound, mirrored, replayed and handed to Groups, in little memory."""

import math
import random

import numpy as np
import pygame
import pytest
from mirrors import Party
from pictures import assert_draw_alike
from props import block, hashes

import shardkit as sk
from shardkit.systems.shards import ShardTable


def noise(seed, size=(24, 24)):
    return pygame.surfarray.make_surface(np.random.default_rng(seed).integers(0, 256, (*size, 3)))


def play(engine, seed):
    """Yields after each tick of a game in which shards are made, kicked, undermined and pushed."""
    chance = random.Random(seed)
    block(engine, (160, 230), (900, 60), material="dirt", anchor="bottom", strength=50)
    for tick in range(90):
        place = chance.uniform(40, 280), chance.uniform(120, 190)
        if tick % 20 == 0:
            engine.burst(noise(tick), place, rubble={"lifetime": chance.uniform(0.3, 2)})
            rubble = {"shards": math.inf, "drag": chance.choice((0, 1))}
            engine.destruction.shatter(block(engine, place, rubble=rubble), 99)
        if tick % 25 == 24:
            engine.destruction.carve((place[0], 200), 20)
            engine.destruction.explode(place, 60, damage=0, impulse=80)
        engine.step()
        yield tick


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(4))
def test_a_loaded_game_a_mirror_and_a_replay_have_the_same_shards(engine, seed, tmp_path):
    party, recorder, seen = Party(engine), engine.record(tmp_path / "run", check_every=10), {}
    mirrors = [party.join()]
    for tick in play(engine, seed):
        party.exchange()
        if tick % 22 == 21:
            mirrors.append(party.join())
            engine.save(tmp_path / "slot")
            for other in (*mirrors, sk.Engine.from_checkpoint(tmp_path / "slot")):
                assert np.array_equal(other.shards.positions, engine.shards.positions)
                assert_draw_alike(engine, other)
            seen[engine.tick] = engine.shards.positions
    recorder.close()
    replay = sk.Replay(tmp_path / "run")
    for tick, positions in reversed(seen.items()):
        replay.seek(tick)
        assert len(positions)
        assert np.array_equal(replay.engine.shards.positions, positions)
    assert replay.verify() is None


def test_a_snapshot_is_not_changed_by_what_follows_it_and_dust_changes_nothing(engine):
    snapshots = [engine.snapshot() for tick in play(engine, 0) if tick == 45]
    runs = []
    for has_dust in (True, True, False):
        engine.restore(snapshots[0])
        engine.particles.enabled = has_dust
        runs.append((hashes(engine, 30), engine.shards.positions.tolist()))
    assert runs[0] == runs[1]
    assert runs[0][1] == runs[2][1]


def test_a_mirror_is_sent_next_to_nothing_for_shards_in_flight(engine):
    party = Party(engine)
    party.join()
    engine.burst(noise(0, (60, 60)), (0, 0), chunks=500)
    party.step()
    before = party.bytes
    party.step(10)
    assert party.bytes - before < 10 * 120


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data | {"motions": data["motions"] * np.float32("nan")},
        lambda data: data | {"since": data["since"][1:]},
        lambda data: data | {"looks": {}},
        lambda data: data | {"air": [0, 0, 0, 0]},
        lambda data: data | {"looks": {"0": data["looks"]["0"] | {"image": "/etc/motd.png"}}},
    ],
)
def test_saved_shards_that_are_out_of_range_are_refused(engine, spoil):
    engine.burst(noise(0), (0, 0))
    table = engine.service(ShardTable)
    with pytest.raises((ValueError, sk.SceneError)):
        table.prepare(spoil(table.save()))


def test_a_group_has_a_sprite_for_each_shard(weightless):
    group = pygame.sprite.Group()
    weightless.fill_group(group)
    weightless.burst(noise(0), (100, 100))
    weightless.step(10)
    centers = np.array(sorted(sprite.rect.center for sprite in group))
    assert {sprite.entity for sprite in group} == {None}
    gaps = abs(centers[:, None] - weightless.shards.positions).max(axis=2).min(axis=1)
    assert gaps.tolist() == pytest.approx([0] * 12, abs=3)
    weightless.step(90)
    assert not group


def test_a_shard_takes_at_most_200_bytes_and_the_pictures_keep_to_the_limit(weightless):
    screen = pygame.Surface((320, 240))
    weightless.particles.enabled = False
    weightless.renderer.memory_limit = 1_000_000
    for number in range(60):
        weightless.burst(noise(number), (160, 120), 60, rubble={"lifetime": 0.5})
        weightless.step()
        weightless.draw(screen)
        arrays = weightless.service(ShardTable)._arrays.values()
        assert sum(array.nbytes for array in arrays) <= 200 * weightless.shards.count
        assert weightless.renderer.memory_used <= 1_000_000


def test_a_repair_that_finds_nothing_to_do_leaves_the_picture_as_a_load_draws_it(weightless):
    crate = block(weightless, (160, 120), (90, 90), rubble={"shards": 500})
    weightless.destruction.shatter(crate)
    weightless.step()
    weightless.draw(pygame.Surface((320, 240)))
    weightless.destruction.repair(crate, {"circle": 1, "at": weightless.physics.middle(crate)})
    weightless.step()
    loaded = sk.Engine()
    loaded.restore(weightless.snapshot())
    assert_draw_alike(weightless, loaded)
