import pytest
from leniency import allows_idle_fields
from workshop import Stick

from shardkit import SceneError


def wired(engine, **parts):
    return engine.spawn(name="a", subsystems={"s": parts})


def test_one_output_feeds_many_inputs_in_the_same_tick_whatever_the_order(engine):
    wired(
        engine,
        x={"type": "adder", "amount": {"from": "last.out"}},
        y={"type": "adder", "amount": {"from": "last.out"}, "tally": "other"},
        last={"type": "source", "feed": {"from": "first.out"}},
        first={"type": "source", "value": 2},
    )
    engine.step()
    assert engine.get("a/s/tally.total") == engine.get("a/s/other.total") == 3


def test_the_highest_active_controller_wins_and_with_none_the_input_rests(engine):
    entity = wired(engine, pilot={"type": "source", "value": 2}, adder={"type": "adder"})
    engine.add_subsystem(entity, "seat", {"player": {"type": "source", "value": 7, "priority": 5}})
    engine.link("a/s/adder.amount", "pilot.out", "seat/player.out")

    def amount():
        engine.step()
        return engine.get("a/s/adder.amount")

    assert amount() == 7
    engine.set("a/s/pilot.priority", 9)
    assert amount() == 2
    engine.set("a/s/pilot.on", False)
    assert amount() == 7
    engine.enable_subsystem(entity, "seat", False)
    assert amount() == -1
    engine.remove_subsystem(entity, "seat")
    assert amount() == -1
    engine.add_subsystem(entity, "seat", {"player": {"type": "source", "value": 4}})
    assert amount() == 4


def test_a_port_group_is_linked_whole_or_member_by_member(engine):
    wired(
        engine,
        source={"type": "source", "value": 3},
        whole={"type": "adder", "stick": {"from": "source.stick"}},
        part={
            "type": "adder",
            "tally": "t",
            "stick": {"throttle": 1, "steering": {"from": "source.stick.throttle"}},
        },
    )
    engine.step()
    assert engine.get("a/s/whole.stick") == Stick(3, -3)
    assert engine.get("a/s/whole.stick") is not engine.get("a/s/source.stick")
    assert engine.get("a/s/part.stick") == Stick(1, 3)


def test_safe_conversions_are_made_and_inputs_keep_to_their_range(engine):
    wired(
        engine,
        source={"type": "source", "value": 500},
        adder={"type": "adder", "amount": {"from": "source.out"}, "steps": {"from": "source.flag"}},
    )
    engine.step()
    assert engine.get("a/s/adder.amount") == 100
    assert repr(engine.get("a/s/adder.steps")) == "1"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            "steps: {from: c.out}",
            "6:40: a.subsystems.s.x.steps: 'c.out' gives a number, not a whole number",
        ),
        (
            "amount: {from: c.stick}",
            "'c.stick' gives a mapping of throttle, steering, not a number",
        ),
        ("amount: {from: c.outt}", "unknown field 'outt'; did you mean 'out'?"),
        ("amount: {from: cc.out}", "nothing is named 'cc' in 'cc.out'; did you mean 'c'?"),
        ("amount: {from: c}", "it names no field"),
    ],
)
def test_a_link_is_checked_at_load(refusal, fields, message):
    text = f"""
        entities:
          a:
            subsystems:
              s:
                c: {{type: source}}
                x: {{type: adder, {fields}}}
    """
    assert message in refusal(text)


def test_an_output_cannot_be_given_or_linked(engine):
    with pytest.raises(SceneError, match="out: is an output"):
        wired(engine, source={"type": "source", "out": 3})


def test_a_feedback_loop_takes_one_tick_a_turn(engine):
    count = 2000  # deeper than Python's recursion limit
    ring = {
        f"p{n}": {"type": "source", "feed": {"from": f"p{(n + 1) % count}.out"}}
        for n in range(count)
    }
    wired(engine, **ring)
    for turn in (1, 2, 3):
        engine.step()
        assert engine.get("a/s/p0.out") == count * turn


def test_a_port_added_while_running_can_be_linked_and_is_saved(engine):
    wired(engine, tinkerer={"type": "tinkerer"}, adder={"type": "adder"})
    engine.step(3)
    engine.link("a/s/adder.steps", "tinkerer.late")
    engine.restore(engine.snapshot())
    engine.step()
    assert engine.get("a/s/adder.steps") == 102


@allows_idle_fields
def test_any_field_follows_another_in_one_tick_and_keeps_its_value_when_that_goes(load):
    engine = load("""
        entities:
          c: {body: {type: static, mass: {from: b/kit.worth}}}
          b: {kit: {size: {from: a/kit.count}, label: {from: a/kit.mood}}}
          a: {kit: {count: 2}}
    """)
    assert (engine.get("b/kit.size"), engine.get("b/kit.label")) == (2, "calm")
    engine.step(5)
    computed = engine.get("b/kit").computed
    engine.step(5)
    assert engine.get("b/kit").computed == computed
    engine.set("a/kit.count", 3)
    engine.step()
    assert engine.get("c/body.mass") == 15
    engine.despawn(engine.entity("a"))
    engine.step()
    assert engine.get("b/kit.size") == 3


def test_each_spawn_of_a_prefab_links_to_its_own_children(engine):
    eye = {"kit": {"count": {"from": "brain/kit.count"}}}
    engine.define("prefabs", {"head": {"children": {"eye": eye, "brain": {"kit": {}}}}})
    for name, count in (("one", 1), ("two", 2)):
        engine.spawn("head", name, children={"brain": {"kit": {"count": count}}})
    assert (engine.get("one/eye/kit.count"), engine.get("two/eye/kit.count")) == (1, 2)
