"""Every kind of state is in this one scene, and must survive a snapshot."""

import pygame
import pytest
from props import hashes, heard
from workshop import workshop

from shardkit import Body, CheckpointError, Engine, RestoreEvent, SpaceReplacedEvent


@pytest.fixture
def collapsing(scenes):
    engine = Engine.from_file(scenes / "everything.yaml", plugins=[workshop])
    engine.step(30)
    engine.destruction.explode((800, 600), 60, impulse=300)
    engine.destruction.carve((2700, 560), 30)
    engine.destruction.slice((2500, 600), (2600, 530))
    engine.step(12)
    engine.destruction.carve((2730, 570), 30, only=engine.entity("hill"))
    engine.destruction.slice((2900, 600), (2800, 530))
    engine.destruction.hit((2200, 400), 2e6)
    engine.destruction.explode((800, 420), 40, impulse=300)  # still queued in the snapshot
    engine.destruction.shatter(engine.entity("boulder"))
    engine.component(engine.entity("lamp"), Body).apply_force((4000, 0))
    engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_d))
    engine.process_event(pygame.event.Event(pygame.MOUSEMOTION, pos=(30, 40)))
    engine.add_subsystem(engine.entity("tank"), "added", {"adder": {"type": "adder", "start": 4}})
    engine.link("tank/added/adder.amount", "bench/gear/tinkerer.late")
    engine.enable_subsystem(engine.entity("tank"), "right_gun", False)
    assert engine.destruction.splits > 0
    assert engine.get("bench/laser/weapon.cooldown") > 0
    assert engine.get("match.seconds") > 0
    assert sum(body.velocity.length > 50 for _, body in engine.query(Body)) > 10
    return engine


@pytest.mark.slow
def test_two_restores_in_mid_collapse_agree_at_every_later_tick(collapsing):
    snapshot = collapsing.snapshot()
    runs = []
    for engine in (collapsing, collapsing, Engine(plugins=[workshop])):
        engine.restore(snapshot)
        runs.append(hashes(engine, 120))
    assert runs[0] == runs[1] == runs[2]
    assert len(set(runs[0])) == 120


@pytest.mark.slow
def test_a_restore_brings_back_exactly_what_was_saved(collapsing):
    for _ in range(6):
        snapshot, saved = collapsing.snapshot(), collapsing.state_hash()
        collapsing.step(7)
        collapsing.restore(snapshot)
        assert collapsing.state_hash() == saved == snapshot.digest()
        collapsing.step(9)


def test_a_restored_run_stays_close_to_the_run_that_saved(collapsing):
    other = Engine(plugins=[workshop])
    other.restore(collapsing.snapshot())
    for engine in (collapsing, other):
        engine.step()
    assert other.entities() == collapsing.entities()
    assert other.destruction.splits == collapsing.destruction.splits
    for entity, _ in other.query(Body):
        path = f"{entity}/transform.position"
        assert (other.get(path) - collapsing.get(path)).length < 3


@pytest.mark.slow
def test_taking_snapshots_does_not_change_a_run(scenes):
    watched, left_alone = (
        Engine.from_file(scenes / "everything.yaml", plugins=[workshop]) for _ in range(2)
    )
    last = hashes(watched, 90)[-1]
    left_alone.step(90)
    assert left_alone.state_hash() == last


def test_a_restore_is_announced_with_the_new_space(collapsing):
    restores, spaces = heard(collapsing, RestoreEvent), heard(collapsing, SpaceReplacedEvent)
    old = collapsing.physics.space
    collapsing.restore(collapsing.snapshot())
    assert [event.tick for event in restores] == [42]
    assert [event.space for event in spaces] == [collapsing.physics.space] != [old]


def test_a_snapshot_that_does_not_fit_changes_nothing(collapsing):
    snapshot, before = collapsing.snapshot(), collapsing.state_hash()
    snapshot.data["components"]["wings"] = {"entities": [1], "values": [{}]}
    with pytest.raises(CheckpointError, match="unknown component type 'wings'"):
        collapsing.restore(snapshot)
    assert collapsing.state_hash() == before
