import random
from dataclasses import dataclass

import esper
import pytest
from workshop import Kit

from shardkit import Body, CheckpointError, Engine, Shape, Transform


@dataclass
class Mark:
    value: int = 0


def test_a_query_skips_what_is_despawned_and_does_not_visit_what_is_spawned(engine):
    ids = [engine.spawn(kit={}, transform={}) for _ in range(5)]
    seen = []
    for entity, kit, transform in engine.query(Kit, Transform):
        assert (type(kit), type(transform)) == (Kit, Transform)
        seen.append(entity)
        engine.spawn(kit={}, transform={})
        assert len(list(engine.query(Kit, Transform))) > 1
        engine.despawn_all([each for each in (entity, entity + 1) if each in ids])
    assert seen == ids[::2]


def test_queries_stay_complete_and_in_order_of_id(engine):
    chance = random.Random(1)
    for _ in range(600):
        entity = chance.choice(engine.entities() or [engine.spawn()])
        cls, roll = chance.choice((Kit, Mark)), chance.random()
        if roll < 0.2:
            engine.spawn()
        elif roll < 0.3:
            engine.despawn(entity)
        elif engine.has(entity, cls):
            engine.remove_component(entity, cls)
        else:
            engine.add_component(entity, cls())
        both = [e for e in engine.entities() if engine.has(e, Kit) and engine.has(e, Mark)]
        assert [row[0] for row in engine.query(Mark, Kit)] == both


class Churn(esper.Processor):
    def process(self):
        for entity, mark in esper.get_component(Mark):
            mark.value += 1
            if mark.value == 1:
                esper.add_component(entity, Kit())
            elif mark.value == 2:
                esper.remove_component(entity, Kit)
            else:
                esper.delete_entity(entity, immediate=entity % 2 == 0)
        esper.add_component(esper.create_entity(Mark(), Shape(circle=3)), Body())
        esper.delete_entity(esper.create_entity(Mark()))
        esper.delete_entity(10**6)


def test_a_processor_that_creates_and_deletes_runs_unchanged(engine):
    engine.register_component("mark", Mark)
    engine.add_processor(Churn())
    for _ in range(2):
        engine.step(6)
        marks = [(mark.value, engine.has(entity, Kit)) for entity, mark in engine.query(Mark)]
        assert marks == [(2, False), (1, True), (0, False)]
        assert len(engine.physics.space.bodies) == len(engine.entities()) == 3
        engine.restore(engine.snapshot())
    assert engine.spawn() == 25


def test_two_engines_and_a_hosts_world_never_disturb_each_other():
    class Failing(esper.Processor):
        def process(self, dt):
            esper.clear_database()
            raise ValueError(esper.create_entity(Mark()))

    esper.switch_world("host")
    try:
        own, worlds = esper.create_entity(Mark(50)), esper.list_worlds()
        one, other = Engine(), Engine()
        one.add_processor(Failing())
        one.spawn(body={})
        other.add_component(other.spawn(), Mark(7))
        with pytest.raises(ValueError, match="2"):
            one.step()
        assert (esper.current_world, esper.list_worlds()) == ("host", worlds)
        assert esper.get_component(Mark) == [(own, Mark(50))]
        assert (list(one.query(Mark)), list(other.query(Mark))) == ([(2, Mark())], [(1, Mark(7))])
        assert len(one.physics.space.bodies) == 0
    finally:
        esper.switch_world("default")
        esper.delete_world("host")


def test_an_unregistered_component_is_never_lost_from_a_snapshot_in_silence(engine):
    engine.add_component(engine.spawn(name="a"), Mark())
    with pytest.raises(CheckpointError, match="the Mark of entity 'a'.*register_component"):
        engine.snapshot()
    engine.leave_unsaved(Mark)
    engine.restore(engine.snapshot())
    assert list(engine.query(Mark)) == []
