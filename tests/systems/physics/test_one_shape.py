"""What is drawn, what collides and what queries answer are one shape."""

import random

import pygame
import pytest
import shapely

from shardkit import Sprite, Transform, Vec2


@pytest.mark.parametrize("seed", range(12))
def test_queries_find_a_body_on_its_seams_whatever_it_collides_with(weightless, seed):
    chance, physics = random.Random(seed), weightless.physics
    corners = [Vec2(chance.uniform(30, 120), 0).rotated(30 * turn) for turn in range(12)]
    body = {"type": chance.choice(("static", "dynamic"))} | ({"mask": []} if seed % 2 else {})
    star = weightless.spawn(shape={"polygon": corners}, body=body)
    weightless.step()
    outline, parts = shapely.Polygon(corners), physics.collider(star).parts
    sides = [pair for part in parts for pair in zip(part, part[1:] + part[:1], strict=True)]
    points = [(Vec2(*a) + b) / 2 for a, b in sides]
    points += [Vec2(chance.uniform(-120, 120), chance.uniform(-120, 120)) for _ in range(100)]
    for point in points:
        if outline.exterior.distance(spot := shapely.Point(point)) > 1:
            assert physics.entities_at(point) == [star] * outline.contains(spot)
    assert physics.entities_in((-5, -5, 5, 5)) == [star]


def picture(solid):
    image = pygame.Surface((40, 40), pygame.SRCALPHA)
    image.fill("red", solid)
    return image


@pytest.mark.parametrize("seed", range(8))
def test_a_traced_collider_follows_its_sprite(weightless, seed):
    chance, engine = random.Random(seed), weightless
    rock = engine.spawn(
        transform={"position": (100, 100)},
        sprite={"image": picture((0, 0, 20, 30))},
        shape={},
        body={"type": chance.choice(("static", "dynamic"))},
    )
    edits = {"scale": 2.5, "flip_x": True, "flip_y": True, "image": picture((10, 5, 30, 20))}
    for field in chance.sample(list(edits), 3):
        setattr(engine.component(rock, Sprite), field, edits[field])
        engine.step()
        engine.draw(screen := pygame.Surface((200, 200), pygame.SRCALPHA))
        drawn = screen.get_bounding_rect(128)
        assert engine.physics.entities_at(drawn.center) == [rock]
        inside, outside = drawn.inflate(-6, -6), drawn.inflate(6, 6)
        for corner in ("topleft", "topright", "bottomleft", "bottomright"):
            assert engine.physics.entities_at(getattr(inside, corner))
            assert not engine.physics.entities_at(getattr(outside, corner))


@pytest.mark.parametrize("body", [None, {}, {"type": "kinematic"}])
@pytest.mark.parametrize("by_system", [False, True])
def test_a_teleport_is_not_drawn_as_a_flight(weightless, body, by_system):
    def portal(app, dt):
        if app.tick == 5:
            app.component(hero, Transform).position = (700, 50)

    engine, drawn = weightless, set()
    parts = {"shape": {"box": (20, 20)}, "sprite": {"color": "red"}}
    hero = engine.spawn(
        transform={"position": (100, 50)}, **parts, **({"body": body} if body is not None else {})
    )
    if by_system:
        engine.add_system(portal)
    for _ in range(25):
        if not by_system:
            portal(engine, 0)
        engine.update(1 / 150)
        engine.draw(screen := pygame.Surface((800, 100), pygame.SRCALPHA))
        drawn.add(screen.get_bounding_rect().centerx)
    assert drawn == {100, 700}
