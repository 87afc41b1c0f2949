"""Animations from Aseprite's exports and from plain sheets, and as they break."""

import json

import pygame
import pytest

import shardkit as sk
from shardkit import Engine, SceneError

COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)]
SCENE = "entities: {hero: {animation: {sheet: art/hero.json, %s}}}"


def export(tmp_path, tags=(), layout=dict, trimmed=False):
    """Frame n is a square of 4 px at (n, 2) on a canvas of 8 px, and lasts 100 * (n + 1) ms."""
    sheet = pygame.Surface((32, 8), pygame.SRCALPHA)
    frames = {}
    for n, color in enumerate(COLORS):
        sheet.fill(color, (8 * n + n, 2, 4, 4))
        x, y, side = (n, 2, 4) if trimmed else (0, 0, 8)
        frames[f"hero {10 - n}.aseprite"] = {
            "frame": {"x": 8 * n + x, "y": y, "w": side, "h": side},
            "rotated": False,
            "trimmed": trimmed,
            "spriteSourceSize": {"x": x, "y": y, "w": side, "h": side},
            "sourceSize": {"w": 8, "h": 8},
            "duration": 100 * (n + 1),
        }
    (tmp_path / "art").mkdir(exist_ok=True)
    pygame.image.save(sheet, tmp_path / "art" / "hero.png")
    meta = {"image": "C:\\art\\hero.png", "frameTags": list(tags)}
    data = {"frames": frames if layout is dict else list(frames.values()), "meta": meta}
    (tmp_path / "art" / "hero.json").write_text(json.dumps(data), encoding="utf-8-sig")


def shown(engine):
    """Returns the number of the frame that is drawn, and where its square is."""
    screen = pygame.Surface((8, 8), pygame.SRCALPHA)
    engine.draw(screen, (-4, -4))
    square = screen.get_bounding_rect()
    return COLORS.index(screen.get_at(square.center)[:3]), tuple(square)


def frames_in(engine, seconds):
    numbers = [shown(engine)[0]]
    for _ in range(round(seconds * 60)):
        engine.step()
        numbers.append(shown(engine)[0])
    return [n for n, before in zip(numbers, [None, *numbers], strict=False) if n != before]


@pytest.mark.parametrize("layout", [dict, list])
@pytest.mark.parametrize("trimmed", [False, True])
def test_each_frame_shows_in_its_place_for_its_time(tmp_path, load, layout, trimmed):
    export(tmp_path, layout=layout, trimmed=trimmed)
    engine = load(SCENE % "")
    for n in (0, 1, 2, 3, 0):
        assert shown(engine) == (n, (n, 2, 4, 4))
        engine.step(6 * (n + 1) - 1)
        assert shown(engine)[0] == n
        engine.step()
        engine.save(tmp_path / "save")
        engine = Engine.from_checkpoint(tmp_path / "save")


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ({"direction": "forward"}, [0, 1, 2, 0, 1, 2, 0]),
        ({"direction": "reverse"}, [2, 1, 0, 2, 1, 0, 2]),
        ({"direction": "pingpong"}, [0, 1, 2, 1, 0, 1, 2]),
        ({"direction": "pingpong_reverse"}, [2, 1, 0, 1, 2, 1, 0]),
        ({"direction": "forward", "repeat": "2"}, [0, 1, 2, 0, 1, 2]),
        ({"direction": "pingpong", "repeat": "2"}, [0, 1, 2, 1, 0]),
    ],
)
def test_a_tag_plays_in_its_direction(tmp_path, load, tag, expected):
    export(
        tmp_path, [{"name": "idle", "from": 3, "to": 3}, {"name": "run", "from": 0, "to": 2} | tag]
    )
    assert frames_in(load(SCENE % "clip: run"), 2)[:7] == expected


def test_a_scene_adds_clips_and_stops_a_tag_from_looping(tmp_path, load):
    export(tmp_path, [{"name": "die", "from": 0, "to": 1}], trimmed=True)
    engine = load(SCENE % "clips: {die: {loop: false}, blink: [3, 1]}")
    assert frames_in(engine, 1) == [0, 1]
    engine.set("hero/animation.clip", "blink")
    engine.step()
    assert frames_in(engine, 0.25) == [3, 1, 3]


def test_a_new_export_is_reloaded(tmp_path, load):
    export(tmp_path, [{"name": "idle", "from": 0, "to": 0}])
    engine = load(SCENE % "")
    export(tmp_path, [{"name": "idle", "from": 2, "to": 2, "direction": "forward"}])
    engine.reload_scene()
    engine.step()
    assert shown(engine)[0] == 2


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "{}",
        '{"frames": 3}',
        '{"frames": [], "meta": {}}',
        '{"frames": [{"frame": 1}]}',
        "[" * 9999,
    ],
)
def test_any_other_file_gets_one_line(tmp_path, load, text):
    export(tmp_path)
    (tmp_path / "art" / "hero.json").write_text(text)
    with pytest.raises(
        SceneError, match=r"animation\.sheet: 'hero\.json' is not Aseprite's"
    ) as error:
        load(SCENE % "")
    assert len(error.value.problems) == 1


def test_a_plain_sheet_may_have_a_margin_and_spacing(engine):
    sheet = pygame.Surface((2 + 8 + 3 + 8 + 2,) * 2, pygame.SRCALPHA)
    for n, color in enumerate(COLORS):
        sheet.fill(color, (2 + 11 * (n % 2), 2 + 11 * (n // 2), 8, 8))
    animation = {"size": (8, 8), "margin": 2, "spacing": 3, "clips": {"all": [0, 1, 2, 3]}}
    engine.spawn(sprite={"image": sheet}, animation=animation)
    for n in range(4):
        assert shown(engine) == (n, (0, 0, 8, 8))
        engine.step(6)


@pytest.mark.parametrize("ticks", [4, 5, 6])
def test_all_pieces_keep_the_frame_at_which_it_broke_until_a_reset(tmp_path, load, ticks):
    export(tmp_path)
    engine = load(SCENE.replace("{animation", "{destructible: {chunks: 3}, animation") % "")
    hero = engine.entity("hero")
    engine.step(ticks)
    engine.destruction.shatter(hero)
    engine.step(20)
    pieces = engine.destruction.pieces(hero)
    assert len(pieces) > 1
    assert len({engine.component(piece, sk.Sprite).region for piece in pieces}) == 1
    engine.reset(hero)
    engine.step(7)
    assert engine.get("hero/sprite.region") == (8, 0, 8, 8)
