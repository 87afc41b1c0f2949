"""Divides a simple polygon along a segment, several times sooner than GEOS.

Corners are complex numbers here. It declines wherever rounding could decide the outcome.
"""

from typing import NamedTuple

_Corners = list[complex]


class _Crossing(NamedTuple):
    """A place at which a ring's side crosses a line."""

    distance: float
    """It is this far along the line."""
    point: complex
    next_corner: int


class _TooCloseError(Exception):
    """A corner lies all but on a line that is to divide its ring."""


def split_along(
    ring: _Corners, start: complex, end: complex, slack: float
) -> list[_Corners] | None:
    """Returns the pieces into which a segment divides a ring, which are none if it misses.

    What lies before its start and beyond its end is parted from the rest by a line across it. The
    result is None if any corner is within `slack` of such a line or of the segment's, or either
    end is as near to a side.
    """
    length = abs(end - start)
    along = (end - start) / length
    try:
        crossings = _crossings(ring, start, along, slack)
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
        beside: list[_Corners] = []
        apart: list[_Corners] = []
        for piece in pieces:
            middle = ((sum(piece) / len(piece) - start) / along).real
            (beside if 0 < middle < length else apart).append(piece)
        return _split_all(beside, start, along, slack) + apart
    except _TooCloseError:
        return None


def _split_all(
    rings: list[_Corners], origin: complex, along: complex, slack: float
) -> list[_Corners]:
    """Returns the pieces into which a whole line divides some rings."""
    return [
        piece for ring in rings for piece in _pieces(ring, _crossings(ring, origin, along, slack))
    ]


def _crossings(ring: _Corners, origin: complex, along: complex, slack: float) -> list[_Crossing]:
    """Returns where a ring crosses a line, in the ring's order. Raises `_TooCloseError`."""
    crossings = []
    before = (ring[-1] - origin) / along  # real along the line, imaginary aside
    for number, corner in enumerate(ring):
        place = (corner - origin) / along
        if -slack < place.imag < slack:
            raise _TooCloseError
        if before.imag * place.imag < 0:
            share = before.imag / (before.imag - place.imag)
            distance = before.real + (place.real - before.real) * share
            point = ring[number - 1] + (corner - ring[number - 1]) * share
            crossings.append(_Crossing(distance, point, number))
        before = place
    return crossings


def _pieces(ring: _Corners, crossings: list[_Crossing]) -> list[_Corners]:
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
        piece: _Corners = []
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
