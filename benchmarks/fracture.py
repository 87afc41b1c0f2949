"""A hit costs what it breaks, not the size of the structure."""

import itertools
import math
import tracemalloc
from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from shardkit.systems.fracture import WORLD, Asset, Family, Radial, Segment

from .measuring import Result, Size, Trial, in_turn, require


def squares(count: int) -> np.ndarray:
    side = round(math.sqrt(count))
    corners = np.indices((side, side), float)[::-1].reshape(2, -1).T
    return np.asarray(corners[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)])


def grid(count: int) -> Asset:
    return Asset.from_polygons(squares(count), anchors=range(round(math.sqrt(count))))


def hits(asset: Asset) -> Trial:
    """Each frees 3 by 3 chunks, at a fresh place all over the structure."""
    side = round(math.sqrt(len(asset.chunks)))
    places = list(itertools.product(np.arange(3.5, side - 3, 5).tolist(), repeat=2))
    np.random.default_rng(0).shuffle(places)
    queue: list[tuple[Family, tuple[float, float]]] = []

    def trial() -> Callable[[], object]:
        if not queue:
            family = Family(asset)
            queue.extend((family, place) for place in places)
        family, place = queue.pop()

        def hit() -> None:
            family.damage(Radial(place, 1.85, 1.85))
            require(len(family.process()[0].children) == 10, "a hit frees 9 chunks")

        return hit

    return trial


def labelling(asset: Asset) -> Trial:
    """Of a matrix that is already built."""
    inner, count = asset.bonds.rows(asset.bonds.b != WORLD), len(asset.chunks)
    graph = csr_matrix((np.ones(len(inner)), (inner.a, inner.b)), shape=(count, count))
    return lambda: lambda: connected_components(graph, directed=False)


def damaged(asset: Asset, program: Radial | Segment, children: int) -> Trial:
    def trial() -> Callable[[], object]:
        family = Family(asset)

        def work() -> object:
            family.damage(program)
            require(len(family.process()[0].children) == children, f"{children} pieces")
            return family

        return work

    return trial


def replacements(asset: Asset) -> Trial:
    family, side = Family(asset), round(math.sqrt(len(asset.chunks)))
    chunks = iter(np.random.default_rng(0).permutation(np.arange(side, side * side)).tolist())

    def trial() -> Callable[[], object]:
        chunk = next(chunks)
        a, b, c, d = family.polygon(chunk).exterior.coords[:4]
        return lambda: (family.replace_chunk(chunk, [(a, b, c), (a, c, d)]), family.process())

    return trial


def bytes_per_chunk(count: int) -> float:
    shapes = squares(count)
    tracemalloc.start()
    Family(Asset.from_polygons(shapes))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / len(shapes)


def run(size: Size) -> Iterator[Result]:
    sizes = (400, 900, 2500) if size.quick else (1000, size.of(10_000, 0), size.of(100_000, 0))
    rounds = size.rounds(30)
    small, medium, large = map(grid, sizes)
    least, most = f"the same on {sizes[0]:,}", f"{sizes[2]:,} chunks"
    whole, side = f"one scipy labelling of {sizes[2]:,}", math.sqrt(len(large.chunks))

    on_small, on_medium, on_large = in_turn(rounds * 10, hits(small), hits(medium), hits(large))
    yield Result(f"a hit that frees 9 of {sizes[1]:,} chunks", least, on_medium, on_small)
    yield Result(f"a hit that frees 9 of {most}", least, on_large, on_small, 2)
    cut = damaged(large, Segment((-1, side / 2 + 0.1), (side + 1, side / 2 + 0.1)), 2)
    *hit_times, labellings, cuts = in_turn(rounds, *[hits(large)] * 10, labelling(large), cut)
    yield Result(
        f"a hit that frees 9 of {most}",
        whole,
        [t for trial_times in hit_times for t in trial_times],
        labellings,
        0.1,
    )
    yield Result(f"a cut right across {most}", whole, cuts, labellings, 5)
    everything = damaged(large, Radial((0, 0), 2 * side, 2 * side), len(large.chunks))
    yield Result(f"breaking every bond of {most}", whole, *in_turn(3, everything, labelling(large)))
    yield Result(
        f"replacing one of {most}",
        least,
        *in_turn(rounds * 3, replacements(large), replacements(small)),
    )

    def building(count: int) -> Trial:
        shapes = squares(count)
        return lambda: lambda: Family(Asset.from_polygons(shapes))

    times = in_turn(3, building(sizes[2]), building(sizes[1]))
    per_chunk = (
        [t * 1000 / n for t in trial_times]
        for trial_times, n in zip(times, sizes[:0:-1], strict=True)
    )
    tenth = f"the same for {sizes[1]:,}"
    yield Result(f"building {most}, per chunk", tenth, next(per_chunk), next(per_chunk), unit="µs")
    memory = [bytes_per_chunk(sizes[2])], [bytes_per_chunk(sizes[1])]
    yield Result(f"the peak of memory in building {most}, per chunk", tenth, *memory, unit="B")
