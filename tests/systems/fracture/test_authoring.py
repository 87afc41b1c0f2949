import math
import zipfile

import numpy as np
import pytest
import shapely

from shardkit.systems.fracture import (
    WORLD,
    Asset,
    Family,
    FractureError,
    GeometryError,
    box,
    build_asset,
    circle,
    polygon,
    trace,
    trace_labels,
)

ARCH = polygon(
    [(0, 0), (0, 90), (35, 90), (35, 50), (60, 45), (65, 90), (100, 90), (97, 0)],
    [[(20, 10), (80, 12), (50, 35)]],
)
OUTLINES = {
    "box": box(60, 300),
    "circle": circle(40),
    "arch": ARCH,
    "metres": box(0.6, 0.05),
    "far": shapely.box(1e5, 1e5, 1e5 + 90, 1e5 + 70),
}
RECIPES = [
    {"pattern": "voronoi"},
    {"clusters": 2},
    {"pattern": "radial"},
    {"pattern": "bricks"},
    {"pattern": "bricks", "angle": 17},
    {"pattern": "grid"},
    {"pattern": "slices", "jitter": 1},
    {"pattern": "splinters"},
]


def shapes_of(asset, which=None):
    return asset.structure.polygons.geometries(
        np.flatnonzero(asset.chunks.support) if which is None else which
    )


def assert_tiles(shapes, outline):
    assert shapely.is_valid(shapes).all()
    assert shapely.area(shapes).sum() == pytest.approx(outline.area, rel=1e-7)
    covered = shapely.buffer(shapely.geometrycollections(shapes), outline.area**0.5 * 1e-8)
    assert covered.symmetric_difference(outline).area < outline.area * 1e-5


@pytest.mark.parametrize("chunks", [1, 2, 40])
@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: "-".join(map(str, recipe.values())))
@pytest.mark.parametrize("outline", OUTLINES.values(), ids=OUTLINES)
def test_chunks_tile_the_outline_and_every_inner_edge_is_a_bond(outline, recipe, chunks):
    asset = build_asset(outline, chunks=chunks, **recipe)
    assert Asset.from_data(asset.to_data()).id == asset.id
    shapes = shapes_of(asset)
    assert_tiles(shapes, outline)
    assert chunks * 0.5 <= len(shapes) <= chunks * 1.7 + 4
    assert asset.bonds.length.sum() * 2 == pytest.approx(
        shapely.length(shapes).sum() - outline.length, abs=outline.length * 1e-5
    )
    assert asset.chunks.area.min() > np.median(asset.chunks.area) * 0.005
    for chunk, shape in enumerate(shapes):
        parts = [shapely.Polygon(part) for part in asset.convex_parts(chunk)]
        assert sum(part.convex_hull.area for part in parts) == pytest.approx(shape.area, rel=1e-5)


def test_a_seed_decides_the_pattern():
    ids = [build_asset(ARCH, chunks=20, seed=seed).id for seed in (1, 1, 2)]
    assert ids[0] == ids[1] != ids[2]


def test_given_sites_may_repeat_or_lie_on_a_grid():
    sites = [(x, y) for x in (-10, 0, 10) for y in (-10, 10)] * 2
    assert build_asset(box(30, 40), sites=sites).chunks.area.tolist() == pytest.approx([200] * 6)


def test_splinters_follow_the_long_side():
    for size, long in (((200, 40), 0), ((40, 200), 1)):
        bounds = build_asset(box(*size), pattern="splinters", chunks=20).chunks.bounds
        extents = np.median(bounds[:, 2:] - bounds[:, :2], axis=0)
        assert extents[long] > 3 * extents[1 - long]


def test_each_level_tiles_the_one_above():
    asset = build_asset(ARCH, chunks=5, levels=[3, 2])
    for chunk in np.unique(asset.chunks.parent[asset.chunks.parent >= 0]):
        assert_tiles(
            shapes_of(asset, np.flatnonzero(asset.chunks.parent == chunk)), asset.polygon(chunk)
        )
    family, counts = Family(asset), []
    for _ in range(3):
        family.damage_chunk(
            min(family.actors, key=lambda actor: (actor.size, -actor.chunks[0])).chunks[0], 1
        )
        counts.append(len(family.process()))
    assert counts == [1, 1, 0]


@pytest.mark.parametrize(
    ("side", "y_up", "axis", "value"),
    [
        ("bottom", False, 1, 20),
        ("bottom", True, 1, -20),
        ("left", False, 0, -30),
        ("top", False, 1, -20),
    ],
)
def test_a_side_anchors_the_chunks_along_it(side, y_up, axis, value):
    bonds = build_asset(box(60, 40), pattern="grid", chunks=24, anchor=side, y_up=y_up).bonds
    anchors = bonds.rows(bonds.b == WORLD)
    assert anchors.centroid[:, axis].tolist() == [value] * (6 if axis else 4)
    assert anchors.length.tolist() == pytest.approx([10] * len(anchors))


def test_regions_give_anchors_materials_and_joints():
    regions = [
        {"box": (20, 40), "at": (20, 0), "material": "metal", "joint": "pivot"},
        {"circle": 6, "material": "glass"},
    ]
    asset = build_asset(
        box(60, 40), chunks=20, regions=regions, anchor={"box": (2, 2), "at": (-29, 0)}
    )
    areas = dict(
        zip(asset.materials, np.bincount(asset.chunks.material, asset.chunks.area), strict=True)
    )
    assert areas == pytest.approx({"": 1600 - math.pi * 36, "metal": 800, "glass": math.pi * 36})
    assert asset.joints[0].point == pytest.approx((10, 0))
    family = Family(asset)
    family.separate()
    split, external = family.process()
    assert ([child.anchored for child in split.children], external.kind) == (
        [True, False],
        "external",
    )


def picture(*rows):
    return np.array([[char != "." for char in row] for row in rows])


def test_tracing_keeps_islands_and_holes_and_is_centred():
    outline = trace(picture("###..#", "#.#...", "###..."), tolerance=0)
    ring, dot = sorted(outline.geoms, key=lambda island: -island.area)
    assert (ring.area, len(ring.interiors), ring.bounds, dot.bounds) == (
        8,
        1,
        (-3, -1.5, 0, 1.5),
        (2, -1.5, 3, -0.5),
    )


@pytest.mark.parametrize(
    "mask",
    [np.ones((1, 40)), np.eye(30), np.eye(30)[::-1], np.ones((1, 1)), picture("#.#", ".#.", "#.#")],
    ids=range(5),
)
def test_thin_lines_and_pixels_that_meet_at_a_corner_stay_one_thing(mask):
    outline = trace(mask)
    assert outline.geom_type == "Polygon"
    assert 0.9 * mask.sum() <= outline.area <= 1.3 * mask.sum()
    family = Family(build_asset(outline, chunks=4))
    family.separate()
    assert family.process() == []


@pytest.mark.parametrize("tolerance", [1, 3])
def test_an_outline_is_simplified_to_its_tolerance(tolerance):
    y, x = np.mgrid[:120, :120] - 59.5
    mask = (np.hypot(x, y) < 55) & (x + 1.3 * y < 40)
    outline, exact = trace(mask, tolerance), trace(mask, 0)
    assert shapely.hausdorff_distance(outline.boundary, exact.boundary, 0.1) <= tolerance + 1e-9
    assert len(outline.exterior.coords) < 45


@pytest.mark.parametrize("seed", range(12))
def test_any_noise_can_be_traced_and_broken(seed):
    outline = trace(np.random.default_rng(seed).random((24, 24)) < 0.25 + seed * 0.05)
    assert_tiles(shapes_of(build_asset(outline, chunks=15)), outline)


def test_a_label_image_gives_a_chunk_for_each_patch():
    y, x = np.mgrid[:40, :60]
    labels = 1 + (x > y + 10) + 2 * (np.hypot(x - 45, y - 12) < 7)
    asset = build_asset(box(60, 40), cells=trace_labels(labels))
    assert_tiles(shapes_of(asset), box(60, 40))
    assert sorted(asset.chunks.area) == pytest.approx(
        sorted(np.unique(labels, return_counts=True)[1]), rel=0.05
    )
    assert len(asset.bonds) == 2


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: trace(np.zeros((4, 4))), GeometryError, "the image is empty"),
        (lambda: trace([[1, math.nan]]), GeometryError, "NaN at x=1, y=0"),
        (lambda: trace(np.indices((900, 900)).sum(axis=0) % 2), GeometryError, "noisy or dithered"),
        (
            lambda: polygon([(0, 0), (9, 0), (0, 9)], [[(20, 20), (21, 20), (20, 21)]]),
            GeometryError,
            r"hole outside it at \(20, 20\)",
        ),
        (lambda: box(math.nan, 1), GeometryError, "width must be above 0"),
        (
            lambda: build_asset(box(1, 1), chunks=10**9),
            FractureError,
            "chunks: must be at most 100000",
        ),
        (
            lambda: build_asset(box(1, 1), chunks=1000, levels=[64, 64]),
            FractureError,
            "levels ask for more chunks than the limit",
        ),
        (lambda: build_asset(box(1, 1), patern="grid"), FractureError, "did you mean 'pattern'"),
        (
            lambda: build_asset(box(1, 1), anchor={"circle": 1, "at": (9, 9)}),
            FractureError,
            "anchor 0 lies outside",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_an_asset_is_saved_and_loaded_whole(tmp_path):
    asset = build_asset(
        ARCH,
        chunks=9,
        levels=[2],
        anchor="bottom",
        regions={"box": (60, 300), "material": "é", "joint": "weld"},
    )
    asset.save(tmp_path / "arch.npz")
    loaded = Asset.load(tmp_path / "arch.npz")
    assert (loaded.id, loaded.joints, loaded.materials) == (asset.id, asset.joints, ("", "é"))
    assert loaded.chunks.centroid.tolist() == asset.chunks.centroid.tolist()


def test_a_damaged_or_foreign_asset_file_is_refused(tmp_path):
    good, bad = tmp_path / "good.npz", tmp_path / "bad.npz"
    build_asset(ARCH).save(good)
    arrays = dict(np.load(good))
    for change, message in (
        ({"bonds.a": arrays["bonds.a"] + 999}, "names no chunk"),
        ({"polygons.points": arrays["polygons.points"][:-1]}, "do not add up"),
        ({"bonds.length": np.array([print], object)}, "not a shardkit asset"),
        ({"header": np.frombuffer(b'{"shardkit_asset": 2}', np.uint8)}, "it has format 2"),
    ):
        np.savez(bad, **arrays | change)
        with pytest.raises(FractureError, match=f"bad.npz: .*{message}"):
            Asset.load(bad)
    bad.write_bytes(good.read_bytes()[:-40])
    assert not zipfile.is_zipfile(bad)
    with pytest.raises(FractureError, match="it is damaged"):
        Asset.load(bad)
