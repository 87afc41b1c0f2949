"""No set operation on areas makes a step raise, whatever rounding has done to them."""

import functools
import random
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely
from digging_games import DiggingGame
from props import ball, block

from shardkit.systems import geometry
from shardkit.systems.geometry import overlay

OPERATIONS = ("intersection", "difference", "union", "symmetric_difference")


def scribble(chance):
    """Gives an area that crosses itself, or has one part inside another, or has lines in it."""
    rings = [[(chance.uniform(0, 90), chance.uniform(0, 90)) for _ in range(6)] for _ in range(2)]
    first, second = shapely.polygons(rings)
    nested = shapely.MultiPolygon([first.convex_hull, first.convex_hull.centroid.buffer(3)])
    mixed = shapely.GeometryCollection([first, shapely.LineString(rings[1])])
    return chance.choice((first, shapely.MultiPolygon([first, second]), nested, mixed))


@pytest.mark.parametrize("grid", [None, 2**-20])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_where_shapely_raises_an_overlay_gives_that_of_the_mended_areas(grid, offset):
    chance, refused = random.Random(0), 0
    for _ in range(40):
        one, other = (geometry.moved(scribble(chance), offset) for _ in range(2))
        mended = [geometry.mended(geometry.solid_part(area)) for area in (one, other)]
        cases = [
            ("union", (one, other), mended, grid),
            ("union_all", ([one, other],), (mended,), grid),
            ("difference", (np.array([one, one]), other), mended, None),
            ("intersection", (one, [other]), mended, None),
        ]
        for name, given, valid, size in cases:
            found = getattr(geometry, name)(*given, *filter(None, [size]))
            try:
                getattr(shapely, name)(*given, grid_size=size)
            except shapely.errors.GEOSException:
                refused += 1
                wanted = getattr(shapely, name)(*valid).area
                assert np.all(shapely.is_valid(found))
                assert shapely.area(found) == pytest.approx(wanted, abs=1e-3)
    assert refused > 60


@pytest.fixture
def stray_overlays(monkeypatch):
    """Collects each line of ours that calls one of shapely's set operations itself."""
    strays = set()

    def watched(operation):
        @functools.wraps(operation)
        def call(*arguments, **keywords):
            frame = sys._getframe(1)
            while frame.f_globals["__name__"].startswith(("shapely", __name__)):
                frame = frame.f_back
            module = frame.f_globals["__name__"]
            if module.startswith("shardkit") and module != overlay.__name__:
                strays.add(f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}")
            return operation(*arguments, **keywords)

        return call

    for name in OPERATIONS:
        for owner in (shapely, shapely.geometry.base.BaseGeometry):
            monkeypatch.setattr(owner, name, watched(getattr(owner, name)))
    monkeypatch.setattr(shapely, "union_all", watched(shapely.union_all))
    return strays


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 25))]
)
def test_random_digging_never_raises_and_uses_only_the_safe_overlays(seed, stray_overlays):
    game = DiggingGame(seed)
    with game.engine as engine:
        for _ in range(40 if seed else 15):
            game.play()
        engine.restore(engine.snapshot())
        engine.step()
    assert not stray_overlays


def test_cracks_and_cuts_at_harder_matter_use_only_the_safe_overlays(weightless, stray_overlays):
    pane = block(weightless, (0, 0), (200, 200), material="glass", pattern="impact")
    ball(weightless, (-130, 0), (900, 0))
    core = {"circle": 20, "material": "metal"}
    block(weightless, (0, 500), (200, 200), regions=[core], anchor="bottom")
    weightless.destruction.slice((-150, 500), (150, 500), power=2)
    weightless.destruction.carve((0, 470), 25, power=2)
    weightless.step(10)
    assert len(weightless.destruction.pieces(pane)) > 1
    assert not stray_overlays
