"""Divides a simple polygon along a segment, several times sooner than GEOS.

Corners are complex numbers here. It declines wherever rounding could decide the outcome.
"""

from typing import NamedTuple

Corners = list[complex]
"""These are the corners of one ring."""


class Crossing(NamedTuple):
    """A place at which a ring's side crosses a line."""

    distance: float
    """It is this far along the line."""
    point: complex
    next_corner: int


class TooCloseError(Exception):
    """A corner lies all but on a line that is to divide its ring."""


def split_along(ring: Corners, start: complex, end: complex, slack: float) -> list[Corners] | None:
    """Returns the pieces into which a segment divides a ring, which are none if it misses.

    What lies before its start and beyond its end is parted from the rest by a line across it. The
    result is None if any corner is within `slack` of such a line or of the segment's, or either
    end is as near to a side.
    """
    length = abs(end - start)
    along = (end - start) / length
    try:
        crossings = crossings_with_line(ring, start, along, slack)
        distances = sorted(crossing.distance for crossing in crossings)
        chords = zip(distances[::2], distances[1::2], strict=True)
        if not any(low < length + slack and high > -slack for low, high in chords):
            return []
        if min(abs(distance - bound) for distance in distances for bound in (0, length)) < slack:
            return None
        if distances[0] > 0 and distances[-1] < length:
            return _pieces(ring, crossings)
        pieces = [ring]
        for origin in start, end:
            pieces = _split_all(pieces, origin, along * 1j, slack)
        beside: list[Corners] = []
        apart: list[Corners] = []
        for piece in pieces:
            middle = ((sum(piece) / len(piece) - start) / along).real
            (beside if 0 < middle < length else apart).append(piece)
        return _split_all(beside, start, along, slack) + apart
    except TooCloseError:
        return None


def _split_all(
    rings: list[Corners], origin: complex, along: complex, slack: float
) -> list[Corners]:
    """Returns the pieces into which a whole line divides some rings."""
    return [
        piece
        for ring in rings
        for piece in _pieces(ring, crossings_with_line(ring, origin, along, slack))
    ]


def crossings_with_line(
    ring: Corners, origin: complex, along: complex, slack: float
) -> list[Crossing]:
    """Returns where a ring crosses a line, in the ring's order. Raises `TooCloseError`."""
    turn_back = along.conjugate()
    asides = [((corner - origin) * turn_back).imag for corner in ring]
    if min(map(abs, asides)) < slack:
        raise TooCloseError
    crossings = []
    before = asides[-1]
    for number, aside in enumerate(asides):
        if before * aside < 0:
            share = before / (before - aside)
            point = ring[number - 1] + (ring[number] - ring[number - 1]) * share
            crossings.append(Crossing(((point - origin) * turn_back).real, point, number))
        before = aside
    return crossings


def _pieces(ring: Corners, crossings: list[Crossing]) -> list[Corners]:
    """Returns the pieces of a ring. Each is some stretches of it, joined by chords of the line."""
    if not crossings:
        return [ring]
    in_line = sorted(range(len(crossings)), key=lambda number: crossings[number].distance)
    across_chord = {number: in_line[rank ^ 1] for rank, number in enumerate(in_line)}
    twice_round = ring + ring
    pieces = []
    unused = set(in_line)
    while unused:
        number = min(unused)
        piece: Corners = []
        while number in unused:
            unused.remove(number)
            following = (number + 1) % len(crossings)
            _, first_point, first = crossings[number]
            _, last_point, stop = crossings[following]
            stretch = twice_round[first : stop if following else stop + len(ring)]
            piece += first_point, *stretch, last_point
            number = across_chord[following]
        pieces.append(piece)
    return pieces
