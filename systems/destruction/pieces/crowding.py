"""Limits how many bodies one break makes, so that its memory is in proportion to its chunks.

pymunk keeps a record for every two shapes that lie within a tenth of a second's flight of each
other, even if they cannot collide. In a dense crowd of pieces that is nearly every pair.
"""

from collections.abc import Sequence

MOST_PIECES = 5000
_MOST_SPECKS = 1000
"""A break makes more pieces than this only if it has a pixel of area for each."""


def surplus(areas: Sequence[float], pixel: float, most: int = MOST_PIECES) -> set[int]:
    """Gives the indices of the pieces that are too many, which are the smallest."""
    if len(areas) <= _MOST_SPECKS:
        return set()
    pixels = round(sum(areas) / pixel**2)
    limit = min(max(pixels, _MOST_SPECKS), most)
    largest_first = sorted(range(len(areas)), key=areas.__getitem__, reverse=True)
    return set(largest_first[limit:])
