import pytest
from props import ball
from workshop import Kit


@pytest.fixture
def kit(engine):
    return engine.component(engine.spawn(name="a", kit={}, children={"b": {"kit": {}}}), Kit)


def observed(engine, path, **options):
    changes = []
    return changes, engine.observe(path, changes.append, **options)


def test_a_field_is_heard_when_it_changes_until_the_handle_is_disconnected(engine, kit):
    changes, handle = observed(engine, "a/kit.size")
    engine.set("a/kit.size", 2)
    engine.set("a/kit.size", 2)
    engine.set("a/kit.count", 2)
    kit.size = 3
    engine.step(2)
    handle.disconnect()
    engine.set("a/kit.size", 4)
    assert [(change.previous, change.value) for change in changes] == [(1, 2), (2, 3)]


def test_a_container_hears_nested_changes(engine, kit):
    of_component, of_entity = observed(engine, "a/kit")[0], observed(engine, "a")[0]
    for change in (
        lambda: kit.crew.append(None),
        lambda: kit.grid.fill(3),
        lambda: setattr(kit.pocket, "coins", 1),
    ):
        change()
        engine.step()
    engine.set("a/b/kit.size", 5)
    assert (len(of_component), len(of_entity)) == (3, 4)


def test_a_bulk_edit_and_a_restore_each_give_one_notice(engine, kit):
    changes, _ = observed(engine, "a/kit")
    snapshot = engine.snapshot()
    with engine.batch():
        for size in (2, 3, 4):
            engine.set("a/kit.size", size)
        assert changes == []
    engine.restore(snapshot)
    engine.step()
    assert [change.value.size for change in changes] == [4, 1]


def test_an_observer_goes_with_either_entity(engine, kit):
    owner = engine.spawn()
    owned, plain = observed(engine, "a/kit.size", owner=owner)[1], observed(engine, "a/kit.size")[1]
    engine.despawn(owner)
    assert (owned.connected, plain.connected) == (False, True)
    engine.despawn(engine.entity("a"))
    assert not plain.connected


def test_physics_is_heard_and_an_observed_field_is_still_a_plain_attribute(engine, kit):
    changes, _ = observed(engine, f"{ball(engine, (0, 0), (60, 0))}/transform.position.x")
    observed(engine, "a/kit.size")
    engine.step(2)
    assert [change.value for change in changes] == [1, 2]
    assert (type(kit), vars(kit)["size"], Kit.__setattr__) == (Kit, 1, object.__setattr__)
