import pygame
import pytest
from mirrors import Party, assert_in_step
from props import heard
from workshop import workshop

import shardkit as sk
from shardkit.cli import main

HALL = """
settings: {gravity: [0, 0]}
repositories: {coins: {type: number}, key: {type: flag}, start: {type: point}}
prefabs:
  pickup: {shape: {circle: 5}, body: {type: static, sensor: true}}
  spark: {tags: spark, lifetime: 1}
entities:
  hero:
    tags: player
    shape: {circle: 8}
    body: {velocity: [120, 0]}
    subsystems: {life: {health: {type: health}}}
"""


@pytest.fixture
def hall(load):
    def hall(*entities, hero=""):
        return load(HALL + f"    {hero}\n" + "".join(f"  {own}\n" for own in entities))

    return hall


def at(x, rules, name="thing"):
    return f"{name}: {{prefab: pickup, transform: {{position: [{x}, 0]}}, rules: [{rules}]}}"


def test_a_coin_is_taken_once_and_only_by_its_tag(hall):
    take = "{when: touched, by: %s, add: {coins.value: 10}, sound: coin, shake: 3, despawn: .}"
    twin = "twin: {tags: player, shape: {circle: 8}, body: {velocity: [-120, 0]},"
    twin += " transform: {position: [120, 0]}}"
    engine = hall(at(60, take % "player"), at(30, take % "ghost", "other_coin"), twin)
    sounds, shakes = heard(engine, sk.SoundEvent), heard(engine, sk.ShakeEvent)
    engine.step(40)
    assert (engine.get("coins.value"), len(sounds), len(shakes)) == (10, 1, 1)
    assert [engine.name(e) for e in engine.entities()] == ["hero", "other_coin", "twin"]


@pytest.mark.parametrize(("key_at", "opens"), [(30, True), (-30, False)])
@pytest.mark.parametrize(
    "door", ["{when: touched, only_if: key.value, despawn: .}", "{when: key.value, despawn: .}"]
)
def test_a_key_opens_its_door(hall, key_at, opens, door):
    engine = hall(at(key_at, "{when: touched, set: {key.value: true}}", "the_key"), at(90, door))
    engine.step(60)
    assert (len(engine.entities()) == 2) == opens


def test_a_hero_respawns_at_the_last_checkpoint_while_lives_last(hall):
    hero = (
        "rules: [{when: died, add: {coins.value: 1}},"
        " {when: died, unless: key.value, after: 0.5, respawn: .,"
        " set: {transform.position: {from: start.value, offset: [0, 40]}, key.value: yes}}]"
    )
    flag = "{when: touched, once: true, set: {start.value: {from: transform.position}}}"
    engine = hall(at(30, flag, "flag"), at(90, "{when: touched, hurt: 500}"), hero=hero)
    engine.step(50)
    assert engine.get("hero/vitals.dead")
    engine.step(25)
    assert engine.get("hero/vitals.points") == 100
    assert engine.get("hero/transform.position.y") == 40
    assert engine.get("coins.value") == 1


@pytest.mark.parametrize(
    "when", ["start", "parted", "hit", "split", "destroyed", "gone", "won", "settled"]
)
def test_each_event_fires_its_rule(load, when):
    judges, vases = (when, "lost") if when in ("won", "settled") else ("lost", when)
    engine = load(f"""
        repositories: {{count: {{type: number}}}}
        entities:
          floor:
            transform: {{position: [0, 300]}}
            shape: {{box: [900, 20]}}
            body: {{type: static}}
          judge:
            rules: [{{when: {judges}, add: {{count.value: 1}}}}]
            subsystems: {{a: {{referee: {{type: referee}}}}}}
          vase:
            tags: target
            shape: {{box: [30, 30]}}
            destructible: {{material: glass, rubble: {{lifetime: 1}}}}
            rules: [{{when: {vases}, once: true, add: {{count.value: 1}}}}]
    """)
    engine.step(240)
    assert engine.get("count.value") == 1


def test_delayed_actions_outlast_their_entity_a_save_and_a_replay(hall, tmp_path):
    rules = "{when: touched, despawn: .},"
    rules += " {when: gone, after: 0.5, spawn: {prefab: spark, count: 2}, explode: 30}"
    engine = hall(at(30, rules))
    party, recorder = Party(engine, [workshop]), engine.record(tmp_path / "run")
    mirror = party.join()
    party.step(20)
    assert_in_step(engine, mirror)
    engine.save(tmp_path / "slot")
    loaded = sk.Engine.from_checkpoint(tmp_path / "slot", plugins=[workshop])
    for each in (engine, loaded):
        assert not each.tagged("spark")
        each.step(25)
        assert [each.physics.middle(e) for e in each.tagged("spark")] == [(30, 0)] * 2
        each.step(60)
        assert not each.tagged("spark")
    recorder.close()
    assert sk.Replay(tmp_path / "run", plugins=[workshop]).verify() is None


def test_a_flag_fires_each_time_that_it_comes_on_and_not_again_after_a_restore(hall):
    engine = hall(at(-90, "{when: hero/vitals.dead, add: {coins.value: 1}}"))
    hero = engine.entity("hero")
    for count in (1, 2):
        engine.emit(sk.HurtEvent(hero, 500))
        engine.step(3)
        engine.restore(engine.snapshot())
        engine.step(3)
        assert engine.get("coins.value") == count
        engine.reset(hero)
        engine.step()


@pytest.mark.parametrize(
    "scene",
    [
        "prefabs: {a: {rules: [{when: start, spawn: a}]}}\nentities: {a: {prefab: a}}",
        "prefabs: {a: {rules: [{when: start, spawn: {prefab: a, count: 3}}]}}\n"
        "entities: {a: {prefab: a}}",
        "entities: {a: {rules: [{when: start, respawn: .}]}}",
        """
        repositories: {x: {type: flag, value: true}, y: {type: flag}}
        entities:
          a: {rules: [{when: x.value, set: {x.value: false, y.value: true}}]}
          b: {rules: [{when: y.value, set: {x.value: true, y.value: false}}]}
        """,
    ],
)
def test_rules_that_set_each_other_off_end_with_a_message(load, scene):
    engine = load(scene)
    with pytest.warns(RuntimeWarning, match="rules kept setting each other off.*`when: "):
        engine.step()
    count = len(engine.entities())
    engine.step(3)
    assert len(engine.entities()) == count < 5000


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("when: tuched", "unknown event 'tuched'; did you mean 'touched'?"),
        ("when: keys.value", "nothing is named 'keys'"),
        ("when: start.value", "not a flag or a number"),
        ("when: start, despwan: .", "did you mean 'despawn'?"),
        ("when: start, despawn: heor", "did you mean 'hero'?"),
        ("when: start, set: {coins.valeu: 1}", "did you mean 'value'?"),
        ("when: start, set: {coins.value: lots}", "expected a number, got 'lots'"),
        ("when: start, set: {coins.value: {from: coin.value}}", "did you mean 'coins'?"),
        ("when: start, add: {key.value: 1}", "cannot add to 'value'"),
        ("when: start, spawn: sprak", "did you mean 'spark'?"),
        ("when: start, sound: coyn", "did you mean 'coin'?"),
        ("when: start, level: two.yaml", "two.yaml"),
        ("when: start, hurt: 3", "has no other entity"),
        ("only_if: key.value", "'when' is required"),
    ],
)
def test_a_mistake_in_a_rule_is_found_with_its_line(refusal, rule, message):
    found = refusal(HALL + f"    rules:\n      - {{when: start}}\n      - {{{rule}}}\n")
    assert message in found
    assert found.startswith("14:")


def test_a_mistake_in_the_rule_of_a_prefab_that_is_spawned_later_is_found(refusal):
    found = refusal("""
        prefabs:
          a: {rules: [{when: start, add: {scor.value: 1}}]}
        entities: {b: {drop: {prefab: a}}}
    """)
    assert found.startswith("2:")


def test_levels_follow_each_other_and_keep_what_they_name(write, load, capsys):
    shared = "repositories: {score: {type: number}, lives: {type: number, value: 3}}\n"
    rules = "entities: {a: {rules: [{when: start, add: {score.value: 5, lives.value: -1},"
    rules += " after: 0.1, %s}]}}"
    second = write(shared + "settings: {keep: score}\n" + rules % "restart: true", "more/two.yaml")
    engine = load(shared + rules % "level: more/two.yaml")
    engine.step(8)
    assert (engine.root.name, engine.get("score.value"), engine.get("lives.value")) == (
        "more",
        5,
        3,
    )
    engine.step(7)
    assert engine.get("score.value") == 10
    second.write_text("entities: {a: {bdy: {}}}")
    with pytest.warns(RuntimeWarning, match="the level stays.*two.yaml:1"):
        engine.step(8)
    assert main(["check", str(second.parent.parent / "scene.yaml")]) == 2
    assert "two.yaml:1" in capsys.readouterr().err


def test_keeping_what_is_not_there_is_refused(refusal):
    assert "did you mean 'score'?" in refusal(
        "repositories: {score: {type: number}}\nsettings: {keep: [scor]}"
    )


def test_an_edited_rule_takes_effect_at_a_reload(hall, tmp_path):
    engine = hall(at(60, "{when: start, add: {coins.value: 1}}"))
    engine.step()
    path = tmp_path / "scene.yaml"
    path.write_text(path.read_text().replace("when: start", "when: touched"))
    engine.reload_scene()
    engine.step(40)
    assert engine.get("coins.value") == 2


def test_check_warns_where_a_second_parent_undoes_an_override(write, capsys):
    scene = """
        prefabs:
          base: {body: {mass: 1}, shape: {circle: 4}}
          heavy: {prefab: base, body: {mass: 9}}
          red: {prefab: base, sprite: {color: red}}
          light: {prefab: base, body: {mass: 0.1}}
        entities:
          a: {prefab: [heavy, red]}
          b: {prefab: [red, heavy]}
          c: {prefab: [heavy, light]}
          d: {prefab: [heavy, red], body: {mass: 4}}
    """
    assert main(["check", str(write(scene))]) == 0
    (line,) = capsys.readouterr().err.splitlines()
    assert "scene.yaml:7:23: a.prefab: 'red' brings back the body.mass of 'base'" in line


def test_play_pauses_restarts_and_quits(write, monkeypatch):
    path = write("entities: {a: {shape: {circle: 9}, body: {}, camera: {size: [400, 400]}}}")
    keys = iter([(), (), "p", (), (), "r", "p", "q"])
    ticks, update = [], sk.Engine.update

    def events():
        return [pygame.event.Event(pygame.KEYDOWN, key=ord(own)) for own in next(keys)]

    def note(engine, _):
        update(engine, 1 / 60)
        ticks.append((engine.tick, pygame.display.get_surface().get_size()))

    monkeypatch.setattr(pygame.event, "get", events)
    monkeypatch.setattr(sk.Engine, "update", note)
    assert main(["play", str(path)]) == 0
    assert ticks == [(tick, (720, 720)) for tick in (1, 2, 2, 2, 2, 1, 1, 1)]
