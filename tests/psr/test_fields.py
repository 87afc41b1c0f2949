from dataclasses import dataclass, field

import numpy as np
import pygame
import pytest
from workshop import Kit, Mood, Pocket

from shardkit import Actuator, Body, CheckpointError, Color, SceneError, ShardkitError, Vec2, param

SCENE = """
    entities:
      a:
        kit:
          size: 2.5
          count: 1e3
          lit: ON
          label: no
          mood: Angry
          spot: [1, 2]
          tint: "#102030"
          rival: b
          pocket: {friend: b}
          crew: [a, b]
          scores: {x: [1, 2]}
          by_mood: {calm: 2}
          grid: [[1, 2, 3]]
          maybe: null
      b: {body: {}}
"""


def test_every_kind_of_value_is_read_saved_and_restored(load):
    engine = load(SCENE)
    for _ in range(2):
        kit = engine.get("a/kit")
        assert (kit.size, kit.count, kit.lit, kit.label, kit.mood) == (
            2.5,
            1000,
            True,
            "no",
            Mood.ANGRY,
        )
        assert (kit.spot, kit.tint, kit.rival) == (Vec2(1, 2), Color(16, 32, 48), 2)
        assert (kit.pocket, kit.crew, kit.maybe) == (Pocket(5, 2), [1, 2], None)
        assert (kit.scores, kit.by_mood) == ({"x": [1, 2]}, {Mood.CALM: 2.0})
        assert (kit.grid.dtype, kit.grid.tolist()) == (np.int16, [[1, 2, 3]])
        snapshot = engine.snapshot()
        kit.grid[0, 0], kit.scores["x"][0], kit.pocket.coins = 9, 9, 9
        engine.restore(snapshot)


def test_references_are_none_once_the_entity_is_gone(load):
    engine = load(SCENE)
    kit = engine.get("a/kit")
    engine.despawn(engine.entity("b"))
    assert (kit.rival, kit.pocket.friend, kit.crew) == (None, None, [1, None])


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("size", 11, "must be at most 10, got 11"),
        ("count", 1.5, "expected a whole number"),
        ("lit", 1, "expected true or false"),
        ("mood", "angri", "did you mean 'angry'"),
        ("tint", "bleu", "did you mean 'blue'"),
        ("rival", "a", "the entity 'a' has no body"),
        ("rival", 99, "there is no entity with the id 99"),
        ("pocket.coins", -1, "must be at least 0"),
        ("grid", [[1, 2], [3]], "rows of equal length"),
        ("grid", [70000], "fit the array's type"),
        ("worth", 1, "is derived"),
        ("sise", 1, "did you mean 'size'"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(load, path, value, message):
    engine = load(SCENE)
    before = engine.state_hash()
    with pytest.raises(SceneError, match=f"a/kit.{path}.*{message}"):
        engine.set(f"a/kit.{path}", value)
    assert engine.state_hash() == before


def test_a_path_reaches_into_nested_values(load):
    engine = load(SCENE)
    for path, value in {"spot.y": 7, "pocket.coins": 8, "scores.x.1": 9, "by_mood.calm": 3}.items():
        engine.set(f"a/kit.{path}", value)
        assert engine.get(f"a/kit.{path}") == value
    engine.set("a/kit.spot", pygame.Vector2(3, 4))
    assert engine.get("a/kit.spot").length == 5


def test_a_derived_value_is_computed_only_when_a_source_has_changed():
    kit = Kit(size=2)
    kit.label = "not a source"
    assert (kit.worth, kit.worth, kit.computed) == (10, 10, 1)
    kit.pocket.coins = 1
    assert (kit.worth, kit.worth, kit.computed) == (2, 2, 2)


def test_a_component_object_is_checked_and_kept(engine):
    kit = Kit(spot=(1, 2))
    assert engine.component(engine.spawn(kit=kit), Kit) is kit
    assert kit.spot.length == pytest.approx(5**0.5)
    with pytest.raises(SceneError, match="kit.size: must be at most 10"):
        engine.spawn(kit=Kit(size=50))
    body = Body(mass=3)
    one, other = engine.spawn(body=body), engine.spawn(body=body)
    assert engine.component(one, Body) is body is not engine.component(other, Body)


def test_inspection_needs_only_the_declaration(load):
    engine = load(SCENE)
    engine.link("a/kit.size", "b/body.mass")
    found = {info.path: info for info in engine.inspect("a")}
    size = found["a/kit.size"]
    assert (size.value, size.default, size.description, size.unit) == (1, 1, "How big.", "m")
    assert (size.min, size.max, size.sources) == (0, 10, ("b/body.mass",))
    assert found["a/kit.pocket.coins"].value == 5
    assert "a/kit.computed" not in found


@dataclass
class Tree:
    branches: "list[Tree]" = field(default_factory=list)


def test_a_type_may_contain_itself(engine):
    engine.register_component("tree", Tree)
    engine.spawn(name="oak", tree={"branches": [{"branches": [{}]}]})
    engine.restore(engine.snapshot())
    assert engine.get("oak/tree") == Tree([Tree([Tree()])])


def test_a_declaration_that_cannot_work_is_refused_when_it_is_registered(engine):
    @dataclass
    class Holder:
        things: set[int]

    class Undecorated(Actuator):
        speed: float = param(1.0)

    @dataclass
    class Shadowing(Actuator):
        entity: int = 0

    with pytest.raises(ShardkitError, match="Holder.things: the type set cannot be saved"):
        engine.register_component("holder", Holder)
    with pytest.raises(ShardkitError, match="must be a class with @dataclass"):
        engine.register_part("plain", Undecorated)
    with pytest.raises(ShardkitError, match="Shadowing.entity"):
        engine.register_part("shadowing", Shadowing)
    with pytest.raises(ShardkitError, match="already registered as the component 'kit'"):
        engine.register_component("kit", Tree)


def test_a_value_that_cannot_be_saved_is_named(engine):
    engine.component(engine.spawn(name="a", kit={}), Kit).size = "big"
    with pytest.raises(CheckpointError, match="the Kit of entity 'a' cannot be saved"):
        engine.snapshot()
