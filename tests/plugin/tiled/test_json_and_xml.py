"""A map means the same whether Tiled has saved it as XML or as JSON."""

import json
import warnings

import pygame
import pytest
from random_maps import save_random_map
from tiled_maps import drawn, tag

from shardkit import Engine, MapProperties

SEEDS = [*range(8), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 60))]
BOX = {"width": 8, "height": 8}


def meaning_of(path):
    """Gives what a map warns of, what it holds, how it looks and how it runs."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        engine = Engine.from_file(path)
    said = sorted(str(warning.message).partition(": ")[2] for warning in caught)
    notes = {engine.path(entity): kept.values for entity, kept in engine.query(MapProperties)}
    paths = [engine.path(entity) for entity in engine.entities()]
    pixels = pygame.image.tobytes(drawn(engine), "RGB")
    engine.step(3)
    return said, paths, notes, pixels, engine.state_hash()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_map_is_the_same_in_both(maps, seed):
    from_xml, from_json = map(meaning_of, save_random_map(maps.folder, seed))
    assert from_xml == from_json


def load_lamp(maps, **classes):
    """Loads JSON with a lamp that has these classes. No object's id is that of its entity."""
    said = [{"name": name, "type": "class", "value": value} for name, value in classes.items()]
    fixed = [{"name": "body.type", "value": "static"}]
    objects = [
        {"id": 7, "name": "lamp", "properties": said, **BOX},
        {"id": 8, "name": "floor", "properties": fixed, **BOX},
        {"id": 2, "name": "hook", "properties": fixed, **BOX},
    ]
    layer = {"type": "objectgroup", "objects": objects}
    top = {"tilewidth": 8, "tileheight": 8, "layers": [layer]}
    return Engine.from_file(maps.write("level.tmj", json.dumps(top)))


def test_a_number_in_a_class_is_an_object_only_where_its_field_takes_an_entity(maps):
    rule = {"when": "start", "despawn": 2}
    rules = {"items": [{"type": "class", "value": rule}]}
    engine = load_lamp(maps, body={"mass": 2}, joint={"b": 2}, rules=rules, stats={"lives": 2})
    assert (engine.get("lamp/body.mass"), engine.get("lamp/joint.b")) == (2, engine.entity("hook"))
    assert engine.get("lamp/map_properties.values")["stats.lives"] == "2"
    engine.step(2)
    assert [engine.name(entity) for entity in engine.entities()] == ["lamp", "floor"]


def test_a_colour_in_a_class_has_its_opacity_first_unless_its_field_takes_text(maps):
    code = "#800000ff"
    engine = load_lamp(maps, sprite={"color": code, "tint": ""}, text={"words": code})
    assert engine.get("lamp/sprite.color") == (0, 0, 255, 128)
    assert engine.get("lamp/text.words") == code


def test_a_reference_to_a_deleted_object_is_never_taken_for_an_entitys_id(maps):
    said = [
        tag("property", name="body.mass", value=1),
        tag("property", name="joint.b", type="object", value=2),
    ]
    lamp = tag("object", tag("properties", *said), id=7, name="lamp", **BOX)
    floor = tag("object", tag("properties", said[0]), id=8, name="floor", **BOX)
    with pytest.warns(RuntimeWarning, match=r"tmx:2:\d+: the map has no object with the id 2"):
        assert maps.load(tag("objectgroup", lamp, floor)).get("lamp/joint.b") is None
