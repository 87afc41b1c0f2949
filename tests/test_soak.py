"""Random sequences of public calls keep the laws that `support/soak` states."""

import inspect

import pytest
from soak import calls, game
from soak.sequences import failure_of, play, sequence, shrunk

import shardkit as sk
from shardkit.ecs.lifecycle import committing
from shardkit.ecs.wiring import references


@pytest.mark.parametrize("seed", range(16))
def test_the_laws_hold(seed):
    play(*sequence(seed))


def test_every_call_that_a_recording_logs_is_in_it():
    source = inspect.getsource(calls) + inspect.getsource(game)
    classes = [own for own in map(sk.__getattr__, sk.__all__) if inspect.isclass(own)]
    logged = {
        name
        for cls in classes
        for name, member in inspect.getmembers(cls)
        if getattr(member, "is_recorded", False) and not name.startswith("_")
    }
    assert len(logged) > 20
    assert {name for name in logged if f".{name}" not in source} == set()


def test_it_finds_and_shrinks_a_reference_that_outlives_its_entity(monkeypatch):
    for module in (references, committing):
        monkeypatch.setattr(module, "forget", lambda *_: None)
    hosting, steps = "own", [(name, "top", n) for n in range(3) for name in ("push", "despawn")]
    few, failure = shrunk(hosting, steps, failure_of(hosting, steps))
    assert "still names" in failure.report
    assert len(few) <= 2
