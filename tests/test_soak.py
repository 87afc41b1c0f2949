"""Random sequences of public calls keep the laws that `support/soak` states."""

import inspect
import json

import pytest
from soak.sequences import failure_of, play, sequence, shrunk

import shardkit as sk
from shardkit.ecs.lifecycle import lifecycle
from shardkit.ecs.wiring import references


@pytest.mark.slow_after_the_first
@pytest.mark.parametrize("seed", range(4))
def test_the_laws_hold(seed):
    play(*sequence(seed))


def test_a_chunk_whose_outline_crosses_itself_by_rounding_can_be_fused():
    steps = [
        ("set_field", "batch", 837008),
        ("set_parent", "batch", 976526),
        ("remove_component", "handler", 719310),
        ("set_field", "handler", 381327),
        ("set_field", "batch", 552711),
        ("set_parent", "listener", 989088),
        ("spawn_built", "separate", 301377),
        ("spawn", "top", 135810),
        ("reset", "handler", 309512),
        ("reshape", "top", 1166),
        ("fuse", "top", 90790),
    ]
    assert sk.Destruction.fuse in play("borrowed", steps)


def calls_to_cover(repository):
    """Returns each call that a recording logs, and each that the engine or a service gained."""
    first = json.loads((repository / "tests/released/54cd9ad/api.json").read_text())["names"]
    services = (sk.Engine, sk.Destruction, sk.Physics, sk.Particles)
    return {
        function
        for cls in filter(inspect.isclass, map(sk.__getattr__, sk.__all__))
        for name, function in inspect.getmembers(cls, inspect.isfunction)
        if not name.startswith("_") and name != "validate_saved"  # which a load calls
        if getattr(function, "is_recorded", False)
        or (cls in services and f"shardkit.{cls.__name__}.{name}" not in first)
    }


@pytest.mark.slow
def test_the_laws_hold_while_every_call_is_accepted_and_every_type_is_in_play(repository):
    covered = set().union(*(play(*sequence(seed)) for seed in range(4, 28)))
    registered = sk.Engine().registered()
    types = {entry.cls for category in ("components", "parts") for entry in registered[category]}
    calls = calls_to_cover(repository)
    assert len(calls) > 30
    assert " ".join(missed.__qualname__ for missed in (calls | types) - covered) == ""


def test_it_finds_and_shrinks_a_reference_that_outlives_its_entity(monkeypatch):
    for module in (references, lifecycle):
        monkeypatch.setattr(module, "forget", lambda *_: None)
    hosting, steps = "own", [(name, "top", n) for n in range(3) for name in ("push", "despawn")]
    few, failure = shrunk(hosting, steps, failure_of(hosting, steps))
    assert "still names" in failure.report
    assert len(few) <= 2
