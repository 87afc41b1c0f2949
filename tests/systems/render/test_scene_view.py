"""Animations, a scene's camera, parallax, text and bars."""

from dataclasses import dataclass

import pygame
import pytest
from mirrors import Party
from workshop import workshop

import shardkit as sk

COLORS = ["red", "green", "blue", "yellow"]


@dataclass
class Mood:
    name: str = "calm"


@pytest.fixture
def sheet():
    image = pygame.Surface((20, 20))
    for at, color in enumerate(COLORS):
        image.fill(color, (at % 2 * 10, at // 2 * 10, 10, 10))
    return image


def drawn(engine, size=(200, 100)):
    engine.draw(screen := pygame.Surface(size))
    return screen


def box_of(screen, color):
    rects = pygame.mask.from_threshold(
        screen, pygame.Color(color), (9, 9, 9, 255)
    ).get_bounding_rects()
    return tuple(rects[0].unionall(rects)) if rects else None


def test_an_animation_plays_the_clip_that_a_linked_field_chooses(engine, sheet):
    engine.add_world_repository("mood", Mood)
    clips = {"calm": [0, 1], "angry": {"frames": [2, 3], "rate": 30, "loop": False}}
    animation = {"size": (10, 10), "clips": clips, "clip": {"from": "mood.name"}}
    engine.spawn(
        name="a", transform={"position": (5, 5)}, sprite={"image": sheet}, animation=animation
    )
    party, seen = Party(engine, [workshop, lambda app: app.add_world_repository("mood", Mood)]), []
    mirror = party.join()
    for mood, ticks in (("calm", 0), ("calm", 6), ("odd", 6), ("angry", 2), ("angry", 30)):
        engine.set("mood.name", mood)
        party.step(ticks)
        assert drawn(mirror).get_at((5, 5)) == drawn(engine).get_at((5, 5))
        seen.append(drawn(engine).get_at((5, 5)))
    assert seen == [pygame.Color(COLORS[at]) for at in (0, 1, 0, 2, 3)]
    assert engine.get("a/animation.ended")


@pytest.mark.parametrize(
    ("animation", "words"),
    [
        ({"size": (10, 10), "clips": {"a": [4]}}, "frame 4 is not within the image of 20x20"),
        ({"clips": {"walk": [0]}, "clip": "wlak"}, "did you mean 'walk'"),
        ({}, "at least one"),
    ],
)
def test_a_bad_animation_is_refused(engine, sheet, animation, words):
    with pytest.raises(sk.SceneError, match=words):
        engine.spawn(sprite={"image": sheet}, animation=animation)


def test_the_scenes_camera_follows_fits_the_window_and_keeps_its_limits(weightless):
    camera = {"size": (100, 50), "lag": 0, "limits": pygame.Rect(0, -500, 1000, 1000)}
    look = {"shape": {"box": (10, 10)}, "sprite": {"color": "red"}, "background": "blue"}
    hero = weightless.spawn(transform={"position": (500, 0)}, camera=camera, **look)
    assert box_of(drawn(weightless), "red") == (91, 41, 18, 18)
    weightless.set(f"{hero}/transform.position.x", 20)
    assert pygame.Rect(box_of(drawn(weightless, (400, 200)), "red")).center == (80, 100)
    assert drawn(weightless).get_at((0, 0)) == pygame.Color("blue")
    weightless.emit(sk.ShakeEvent(20))
    weightless.step()
    assert pygame.Rect(box_of(drawn(weightless, (400, 200)), "red")).center != (80, 100)


def test_a_parallax_layer_and_its_children_scroll_slower(engine):
    hill = {"shape": {"box": (10, 10)}, "sprite": {"color": "red"}}
    engine.spawn(parallax=[0.25, 1], children={"hill": hill})
    screen = pygame.Surface((200, 100))
    for x in (0, 80):
        screen.fill("black")
        engine.draw(screen, sk.Camera((x, 0)))
        assert pygame.Rect(box_of(screen, "red")).center == (100 - x / 4, 50)


def test_text_and_bars_show_their_fields_on_the_screen_or_at_their_entity(load):
    engine = load("""
        repositories: {n: {type: number, value: 1}}
        entities:
          a:
            text: {words: "{} {0.__class__} \\0", value: {from: n.value},
                   anchor: topleft, color: red}
          b:
            bar: {value: {from: n.value}, maximum: 4, size: [80, 10],
                  anchor: bottomright, color: blue}
          c:
            transform: {position: [300, 100]}
            bar: {size: [20, 4], offset: [0, -10], color: yellow}
    """)
    first = drawn(engine, (600, 200))
    assert box_of(first, "blue") == (506, 176, 20, 10)
    assert box_of(first, "yellow") == (290, 88, 20, 4)
    engine.set("n.value", 2000)
    engine.step()
    second = drawn(engine, (600, 200))
    assert box_of(second, "blue") == (506, 176, 80, 10)
    assert box_of(second, "red")[2] > box_of(first, "red")[2] + 20
    assert box_of(second, "red")[0] < 20
