"""Rules act on what they named, and finish all work that has an end."""

import random

import pytest
import yaml
from mirrors import Party, assert_in_step
from workshop import workshop

import shardkit as sk

SWARM = """
repositories: {score: {type: number}, bomb: {type: flag}}
entities:
  swarm:
    transform: {}
    repeat: {count: 2100, step: [1, 0]}
    rules: [{when: bomb.value, despawn: .}, {when: gone, add: {score.value: 1}}]
"""


def paths(engine, name):
    found = map(engine.path, engine.entities())
    return sorted(path for path in found if path.rpartition("/")[2] == name)


@pytest.mark.slow
def test_what_a_tick_has_no_room_for_is_saved_mirrored_and_done_later(load, tmp_path):
    engine = load(SWARM)
    party = Party(engine, [workshop])
    mirror = party.join()
    party.step(1)
    engine.set("bomb.value", True)
    party.step(1)
    assert 0 < engine.get("score.value") < 2100
    assert_in_step(engine, mirror)
    engine.save(tmp_path / "slot")
    for game in (engine, sk.Engine.from_checkpoint(tmp_path / "slot", plugins=[workshop])):
        game.step(2)
        assert (game.get("score.value"), len(game.entities())) == (2100, 1)


@pytest.mark.parametrize("seed", range(6))
def test_any_chain_of_despawns_is_carried_to_its_end(load, seed):
    choose = random.Random(seed)
    count = choose.randint(60, 200)
    entities = {f"link{index}": {"rules": []} for index in range(count)}
    for index in range(count):
        entities[f"link{index}"]["rules"].append({"when": "gone", "add": {"score.value": 1}})
        if index:
            before = index - 1 if choose.random() < 0.9 else choose.randrange(index)
            entities[f"link{before}"]["rules"].append({"when": "gone", "despawn": f"link{index}"})
    scene = {"repositories": {"score": {"type": "number"}}, "entities": entities}
    engine = load(yaml.safe_dump(scene))
    engine.step()
    engine.despawn(engine.entity("link0"))
    engine.step(6)
    assert (engine.get("score.value"), list(engine.entities())) == (count, [])


def test_a_loop_that_a_condition_ends_runs_all_its_laps(load):
    engine = load("""
        repositories: {left: {type: number, value: 300}}
        prefabs:
          link:
            rules:
              - {when: start, only_if: left.value, add: {left.value: -1}, spawn: link}
              - {when: start, despawn: .}
        entities: {first: {prefab: link}}
    """)
    engine.step(10)
    assert (engine.get("left.value"), list(engine.entities())) == (0, [])


@pytest.mark.slow
def test_a_loop_that_its_condition_never_ends_is_stopped(load):
    engine = load("""
        repositories: {laps: {type: number}}
        entities: {a: {rules: [{when: start, add: {laps.value: 1}, respawn: .}]}}
    """)
    with pytest.warns(RuntimeWarning, match="rules kept setting each other off"):
        engine.step(250)
    laps = engine.get("laps.value")
    engine.step(3)
    assert engine.get("laps.value") == laps


LEAVERS = [
    "{lifetime: 0.05, rules: [{when: gone, %s}]}",
    "{lifetime: 0.05, rules: [{when: gone, after: 0.1, %s}]}",
    "{rules: [{when: start, despawn: .}, {when: start, after: 0.1, %s}]}",
    "{rules: [{when: start, despawn: .}, {when: gone, %s}]}",
]
HOUSE = """
repositories: {coins: {type: number}}
entities:
  door: {transform: {}}
  room:
    repositories: {coins: {type: number}}
    children:
      door: {transform: {}}
      guard: %s
"""


@pytest.mark.parametrize("leaver", LEAVERS)
@pytest.mark.parametrize("door", ["door", "../door", "/room/door"])
def test_a_rule_of_an_entity_that_has_gone_acts_on_its_neighbours(load, tmp_path, leaver, door):
    engine = load(HOUSE % (leaver % f"despawn: {door}, add: {{coins.value: 1}}"))
    engine.step(4)
    engine.save(tmp_path / "slot")
    for game in (engine, sk.Engine.from_checkpoint(tmp_path / "slot", plugins=[workshop])):
        game.step(20)
        assert paths(game, "door") == ["door"]
        assert (game.get("room/coins.value"), game.get("coins.value")) == (1, 0)


@pytest.mark.parametrize("leaver", LEAVERS[:3])
@pytest.mark.parametrize("gone_first", ["room/door", "room"])
def test_a_name_whose_bearer_has_gone_does_not_come_to_mean_another(load, leaver, gone_first):
    engine = load(HOUSE % (leaver % "despawn: door"))
    engine.step()
    engine.despawn(engine.entity(gone_first))
    engine.step(20)
    assert paths(engine, "door") == ["door"]


@pytest.mark.parametrize("when", ["gone", "gone, after: 0.2", "start, after: 0.3"])
def test_a_rule_reads_the_last_values_of_an_entity_that_has_gone(load, when):
    engine = load(f"""
        repositories: {{score: {{type: number}}, where: {{type: point}}}}
        entities:
          coin:
            transform: {{position: [30, 40]}}
            repositories: {{worth: {{type: number, value: 1}}}}
            lifetime: 0.1
            rules:
              - {{when: {when}, only_if: worth.value,
                 set: {{where.value: {{from: transform.position}}}},
                 add: {{score.value: {{from: worth.value, scale: 2}}}}}}
    """)
    engine.step(2)
    engine.set("coin/worth.value", 5)
    engine.step(8)
    engine.restore(engine.snapshot())
    engine.step(30)
    assert (engine.get("score.value"), engine.get("where.value")) == (10, (30, 40))
