"""Rims, tops, back walls and decals."""

import numpy as np
import pygame
import pytest
from mirrors import Party

import shardkit as sk

SOIL, RIM, GRASS, PAINT, AIR = (200, 100, 0), (0, 0, 250), (0, 250, 0), (250, 0, 250), (0, 0, 0)


def scarred(**settings):
    engine = sk.Engine(settings=settings)
    engine.particles.enabled = False
    bands = {"rim": {"color": RIM, "width": 6}, "top": {"color": GRASS, "width": 8}}
    engine.define("materials", {"soil": {"color": SOIL, "look": "plain", **bands}})
    own = {"material": "soil", "chunks": 30, "anchor": "bottom", "back_wall": 0.5}
    land = engine.spawn(
        transform={"position": (200, 200)}, shape={"box": (400, 200)}, destructible=own
    )
    return engine, land


def scar(engine):
    decal = pygame.Surface((40, 80))
    decal.fill(PAINT)
    engine.destruction.carve((100, 100), 50)
    engine.destruction.paint(decal, (300, 60))


def colors(engine, points, zoom=1):
    surface = pygame.Surface((round(500 * zoom), round(400 * zoom)))
    engine.draw(surface, sk.Camera((250, 200), zoom=zoom))
    return np.array([surface.get_at((int(x * zoom), int(y * zoom)))[:3] for x, y in points])


EXPECTED = {
    (200, 104): GRASS,
    (200, 140): SOIL,
    (100, 153): RIM,
    (100, 165): SOIL,
    (100, 125): (100, 50, 0),
    (100, 80): AIR,
    (320, 125): PAINT,
    (320, 80): AIR,
    (3, 200): SOIL,
}


@pytest.mark.parametrize("zoom", [0.5, 1, 2.5])
@pytest.mark.parametrize("way", ["drawn before", "not drawn before", "saved", "mirrored"])
def test_scars_show_at_any_zoom_and_wherever_the_state_goes(way, zoom, tmp_path):
    engine, _ = scarred()
    party = Party(engine)
    mirror = party.join()
    for each in (engine, mirror) if way != "not drawn before" else ():
        colors(each, EXPECTED, zoom)
    scar(engine)
    party.step(2)
    if way == "saved":
        engine.save(tmp_path / "slot")
        (engine := sk.Engine()).restore(tmp_path / "slot")
    found = colors(mirror if way == "mirrored" else engine, EXPECTED, zoom)
    assert np.abs(found - list(EXPECTED.values())).max() < 45, found


def test_scars_go_with_a_piece_and_the_back_wall_stays():
    engine, land = scarred(gravity=(0, 0))
    scar(engine)
    engine.destruction.slice((250, 90), (410, 200))
    engine.step()
    colors(engine, EXPECTED)
    (piece,) = set(engine.destruction.pieces(land)) - {land}
    engine.set(f"{piece}/body.velocity", (0, 0))
    engine.component(piece, sk.Transform).position += (0, -90)
    engine.step()
    found = colors(engine, [(320, 35), (370, 14), (370, 40), (370, 140)])
    assert np.abs(found - [PAINT, GRASS, SOIL, (100, 50, 0)]).max() < 45, found


def test_decals_survive_fusing():
    engine, land = scarred()
    slab = engine.spawn(
        transform={"position": (430, 200)}, shape={"box": (60, 60)}, destructible={"anchor": "top"}
    )
    scar(engine)
    engine.step()
    engine.destruction.fuse(slab, land)
    engine.step()
    assert np.abs(colors(engine, [(320, 125), (280, 125)]) - [PAINT, SOIL]).max() < 45


def test_an_explosive_scorches_only_if_asked():
    def brightness(**more):
        engine, _ = scarred()
        blast = {"fuse": 0.01, "damage": 0, "impulse": 0, **more}
        engine.spawn(transform={"position": (200, 200)}, explosive=blast)
        engine.step(4)
        return colors(engine, [(205, 200), (290, 200)]).sum(axis=1)

    plain, sooty = brightness(), brightness(scorch=50)
    assert sooty[0] < 0.6 * plain[0]
    assert sooty[1] == plain[1]


def test_a_decal_past_the_limit_is_refused(engine):
    with pytest.raises(sk.SceneError, match="a decal has 1 to"):
        engine.destruction.paint(pygame.Surface((3000, 3000)), (0, 0))
