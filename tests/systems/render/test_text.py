"""Text in any language."""

import shutil
from pathlib import Path

import pygame
import pytest

from shardkit import Engine, SceneError

OWN_FONT = Path(pygame.__file__).with_name(pygame.font.get_default_font())


def drawn(engine):
    screen = pygame.Surface((400, 100), pygame.SRCALPHA)
    engine.step()
    engine.draw(screen)
    return screen.get_bounding_rect()


def width_of(words, **fields):
    engine = Engine()
    engine.spawn(text={"words": words, "anchor": "topleft", **fields})
    return drawn(engine).width


@pytest.mark.parametrize("space", "\t\u00a0\u2002\u2003\u2009\u202f\u3000")
def test_every_kind_of_space_leaves_a_gap(space):
    assert width_of(f"a{space}b") > width_of("ab")


@pytest.mark.parametrize("unseen", "\x00\u00ad\u200b\u200d\ufe0f\ufeff")
def test_a_character_with_no_look_leaves_none(unseen):
    assert width_of(f"a{unseen}b") == width_of("ab")


def test_what_a_font_lacks_is_reported_once_with_the_field(engine):
    engine.spawn(name="title", text={"words": "\u52dd \U0001f600", "anchor": "top"})
    engine.spawn(text={"words": "\u6557 \u00e9", "anchor": "bottom"})
    with pytest.warns(RuntimeWarning, match=r"'title'.*U\+52DD, U\+1F600.*text\.font") as said:
        drawn(engine)
    drawn(engine)  # Another warning would be an error here.
    assert len(said) == 1


def test_a_font_file_is_found_beside_its_scene_and_fills_its_line(tmp_path, load):
    shutil.copy(OWN_FONT, tmp_path / "big.ttf")
    engine = load("entities: {title: {text: {words: Hg, font: big.ttf, anchor: top, size: 60}}}")
    assert 50 < drawn(engine).height <= 66
    assert drawn(engine).width > width_of("Hg", size=60) * 1.2


@pytest.mark.parametrize("exists", [False, True])
def test_a_font_file_that_is_missing_or_is_no_font_is_refused_with_its_place(
    tmp_path, load, exists
):
    if exists:
        (tmp_path / "bad.ttf").write_text("not a font")
    with pytest.raises(SceneError, match=r"(?s)yaml:\d.*text\.font.*bad\.ttf"):
        load("entities: {title: {text: {words: Hi, font: bad.ttf}}}")


def test_a_system_font_that_is_not_there_is_reported_and_replaced():
    with pytest.warns(RuntimeWarning, match="no font family named 'Nonesuch Grotesk'"):
        assert width_of("Hi", font="Nonesuch Grotesk") == width_of("Hi")


def test_a_link_gives_words_as_well_as_numbers(load):
    engine = load(
        """
        entities:
          hero: {shape: {circle: 9}, body: {}, subsystems: {s: {legs: {type: walker}}}}
          state: {text: {words: "I {}", value: {from: hero/s/legs.motion}, anchor: top}}
          whole: {text: {words: {from: hero/s/legs.motion}, anchor: top}}
          speed: {text: {value: {from: hero/s/legs.speed, scale: 2}, anchor: top}}
        """
    )
    engine.step(3)
    engine.restore(engine.snapshot())
    texts = [engine.get(f"{name}/text").shown() for name in ("state", "whole", "speed")]
    assert texts == ["I fall", "fall", "440"]


@pytest.mark.parametrize("words", ["007", "1.50", "1e3", "1_000", "Infinity", "12"])
def test_a_value_that_is_given_as_text_keeps_every_character(engine, words):
    engine.spawn(name="label", text={"anchor": "top", "value": words})
    assert engine.get("label/text").shown() == words
