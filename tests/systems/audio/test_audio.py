import numpy as np
import pygame
import pytest
from props import block, ground

from shardkit import Engine
from shardkit.systems.audio.synthesis import synthesize

MATERIALS = ["glass", "ice", "wood", "dirt", "stone", "concrete", "metal"]


@pytest.fixture
def mixer():
    pygame.mixer.init(44_100, -16, 2)
    yield
    pygame.mixer.quit()


def pitch(sound):
    spectrum = np.abs(np.fft.rfft(samples := pygame.sndarray.array(sound)[:, 0])) ** 2
    return np.average(np.fft.rfftfreq(len(samples), 1 / 44_100), weights=spectrum)


def test_each_material_has_its_own_sound_and_a_harder_break_is_louder(mixer, weightless):
    pitches, volumes = {}, []
    for material in MATERIALS:
        pygame.mixer.stop()
        weightless.destruction.shatter(
            block(weightless, (0, 900 * len(pitches)), material=material)
        )
        weightless.step()
        pitches[material] = pitch(pygame.mixer.Channel(0).get_sound())
    assert pitches["glass"] > pitches["wood"] > pitches["stone"] > pitches["dirt"]
    for size in (20, 200):
        pygame.mixer.stop()
        weightless.destruction.shatter(block(weightless, (size * 9, 0), (size, size)))
        weightless.step()
        volumes += weightless.audio.playing
    assert volumes[0] < volumes[1]


def test_voices_are_limited_and_the_hosts_are_left_alone(mixer, engine):
    theirs = pygame.mixer.Sound(synthesize("blast", True, 0))
    channel, engine.audio.voices = theirs.play(loops=-1), 2
    for index, material in enumerate(MATERIALS):
        engine.destruction.shatter(block(engine, (index * 99, 0), material=material))
    engine.step()
    assert (len(engine.audio.playing), channel.get_sound()) == (2, theirs)


def test_an_impact_plays_its_materials_own_file(mixer, load, tmp_path):
    (tmp_path / "bonk.wav").write_bytes(synthesize("blast", True, 0).read())
    engine = load("materials: {wood: {impact_sound: bonk.wav}}")
    ground(engine)
    block(engine, (0, 440))
    engine.step(20)
    assert pygame.mixer.Channel(0).get_sound().get_length() == pytest.approx(0.9, abs=0.01)


def test_with_no_mixer_it_is_silent_and_sound_changes_no_run(scenes):
    hashes = []
    for with_mixer in (False, True):
        if with_mixer:
            pygame.mixer.init()
        engine = Engine.from_file(scenes / "two_guns.yaml")
        engine.step(30)
        assert bool(engine.audio.playing) == with_mixer
        hashes.append(engine.state_hash())
    pygame.mixer.quit()
    assert hashes[0] == hashes[1]


def test_a_channel_keeps_its_volume_for_the_hosts_next_sound(mixer, weightless):
    weightless.audio.volume = 0.2
    weightless.destruction.shatter(block(weightless, (0, 0)))
    weightless.step()
    assert weightless.audio.playing
    assert {pygame.mixer.Channel(at).get_volume() for at in range(8)} == {1}
