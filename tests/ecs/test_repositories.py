import pytest
from workshop import Tally

from shardkit import SceneError, Weapon


def subsystem(parts, more=""):
    return f"entities:\n  a:\n    subsystems:\n      s:\n        {parts}\n{more}"


def test_order_in_the_file_does_not_matter_and_several_of_a_type_coexist(load):
    engine = load("""
        entities:
          a:
            subsystems:
              s:
                first: {type: reader}
                second: {type: reader, tally: spare}
                adder: {type: adder, start: 10, amount: 1}
                other: {type: adder, start: 20, amount: 2, tally: spare}
    """)
    engine.step(3)
    assert (engine.get("a/s/first.seen"), engine.get("a/s/second.seen")) == (12, 24)
    manager = engine.subsystem(engine.entity("a"), "s").repositories
    assert manager.of_type(Tally) == {"tally": Tally(13), "spare": Tally(26)}


def test_a_look_up_goes_to_the_subsystem_then_the_master_then_the_world_or_by_path(load):
    engine = load("""
        repositories:
          tally: {type: tally, total: 1}
        entities:
          a:
            subsystems:
              own: {reader: {type: reader}, adder: {type: adder, start: 3}}
              borrower: {reader: {type: reader}}
              lender: {adder: {type: adder, start: 2, tally: ../tally}}
          b:
            subsystems:
              s: {near: {type: reader}, far: {type: reader, tally: a/own/tally}}
    """)
    manager = engine.subsystem(engine.entity("a"), "borrower").repositories
    assert manager.find("tally", Tally) is engine.repository("a/tally", Tally)
    with pytest.raises(SceneError, match="'tally' is a Tally, where a Weapon is needed"):
        manager.find("tally", Weapon)
    engine.step()
    readers = ("a/own/reader", "a/borrower/reader", "b/s/near", "b/s/far")
    assert [engine.get(f"{reader}.seen") for reader in readers] == [3, 2, 1, 3]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("r: {type: reader}", "5:9: a.subsystems.s.r.tally: no repository is named 'tally'"),
        (
            "{r: {type: reader, tally: clock}, t: {type: timer}}",
            "a.subsystems.s.r.tally: 'clock' is a Clock, where a Tally is needed",
        ),
        (
            "{x: {type: adder}, y: {type: adder}}",
            "a.subsystems.s.y: the repository 'tally' has two creators: entity 'a', subsystem 's', "
            "part 'x' and entity 'a', subsystem 's', part 'y'",
        ),
        (
            "tally: {type: adder}",
            "a.subsystems.s.tally: 'tally' names both a part and a repository",
        ),
        ("x: {type: ader}", "a.subsystems.s.x: unknown part type 'ader'; did you mean 'adder'?"),
        ("x: {type: thruster}", "a.subsystems.s.x: a thruster needs an entity with a body"),
        ("x: {type: gun}", "a.subsystems.s.x: 'projectile' is required"),
    ],
)
def test_a_load_error_names_the_entity_subsystem_and_part(refusal, parts, message):
    assert message in refusal(subsystem(parts))


def test_a_user_waits_while_its_repository_is_away(engine):
    lender = {"adder": {"type": "adder", "start": 5, "amount": 0, "tally": "../tally"}}
    entity = engine.spawn(name="a", subsystems={"s": {"r": {"type": "reader"}}, "lender": lender})
    engine.step()
    engine.remove_subsystem(entity, "lender")
    assert "tally" not in engine.repositories(entity)
    engine.step()
    engine.restore(engine.snapshot())
    assert engine.get("a/s/r.seen") == 5
    lender["adder"]["start"] = 8
    engine.add_subsystem(entity, "lender", lender)
    engine.step()
    assert engine.get("a/s/r.seen") == 8


def test_a_refused_subsystem_leaves_no_repository_behind(engine):
    entity, before = engine.spawn(), engine.state_hash()
    parts = {"adder": {"type": "adder", "tally": "/shared"}, "r": {"type": "reader"}}
    with pytest.raises(SceneError, match="no repository is named 'tally'"):
        engine.add_subsystem(entity, "s", parts)
    assert engine.state_hash() == before
    assert "shared" not in engine.repositories()


def test_subsystems_are_reused_added_disabled_and_removed_while_running(load):
    engine = load("""
        subsystems:
          counter: {adder: {type: adder, amount: 1}}
          fast: {prefab: counter, adder: {amount: 10}}
        entities:
          a: {subsystems: {idle: {prefab: counter, enabled: false}}}
    """)
    entity = engine.entity("a")
    engine.add_subsystem(entity, "s", "fast")
    engine.step(2)
    engine.enable_subsystem(entity, "s", False)
    engine.enable_subsystem(entity, "idle")
    engine.step(3)
    assert (engine.get("a/s/tally.total"), engine.get("a/idle/tally.total")) == (20, 3)
    engine.remove_subsystem(entity, "s")
    assert [each.name for each in engine.subsystems(entity)] == ["idle"]


def test_only_spawn_and_reset_seed(load):
    engine = load(subsystem("adder: {type: adder, start: 10, amount: 1}"))
    engine.step(2)
    engine.set("a/s/adder.start", 50)
    engine.restore(engine.snapshot())
    assert engine.get("a/s/tally.total") == 12
    engine.reset(engine.entity("a"))
    assert (engine.get("a/s/tally.total"), engine.get("a/s/adder.start")) == (10, 10)
