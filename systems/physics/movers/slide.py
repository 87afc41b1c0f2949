"""One Rect on its way among obstacles, an axis at a time. Axis 0 is x, and axis 1 is y."""

import math
from collections.abc import Callable

from .obstacle import Obstacle

_LIP = 300
"""A Rect that is no deeper in a one-way platform, in units of `touch`, is still on top of it."""


class OverlapError(Exception):
    """The Rect starts inside something."""


class Slide:
    """A Rect that is being moved. Whoever makes one sets its attributes, which is quickest."""

    __slots__ = ("hits", "is_whole", "mask", "obstacles", "place", "size", "touch")
    place: list[float]
    """This is the Rect's least x and y."""
    size: tuple[float, float]
    obstacles: list[Obstacle]
    hits: list[Obstacle]
    """These obstacles stopped the last `go`."""
    is_whole: bool
    """This is true for a Rect of ints, which moves by whole pixels."""
    mask: int
    """What is on these layers stops it."""
    touch: float
    """An overlap that is shallower than this is only a touch."""

    def go(self, axis: int, distance: float) -> bool:
        """Moves along an axis, and returns whether it was stopped short. Raises `OverlapError`."""
        place = self.place
        touch = self.touch
        # The Rect reaches from `back` to `front` along the axis, and from `low` to `high` across.
        back = place[axis]
        front = back + self.size[axis]
        low = place[1 - axis] + touch
        high = low + self.size[1 - axis] - 2 * touch
        is_backward = distance < 0
        room = travel = -distance if is_backward else distance
        if self.is_whole:
            travel = round(travel)
            room = travel or 1  # less than a pixel still feels for what is there
        hits: list[Obstacle] = []
        for obstacle in self.obstacles:
            near, far, start, end = obstacle.spans[axis]
            if start >= high or end <= low:
                continue
            if is_backward:
                if near >= front - touch or back - far > room + touch:
                    continue
                gap = back - (far if obstacle.is_box else obstacle.edge(axis, True, low, high))
            else:
                if far <= back + touch or near - front > room + touch:
                    continue
                gap = (near if obstacle.is_box else obstacle.edge(axis, False, low, high)) - front
            if gap < -touch:
                if self.overlaps(obstacle, axis):
                    raise OverlapError
            elif gap < room - touch:
                room = gap
                hits = [obstacle]
            elif hits and gap < room + touch:
                hits.append(obstacle)
        if hits:
            travel = math.floor(room + touch) if self.is_whole else max(room, 0)
        place[axis] += -travel if is_backward else travel
        self.hits = hits
        return bool(hits)

    def walk(self, dx: float, rise: float) -> bool:
        """Does a `go` along x, but climbs what is no higher than `rise`, whose sign is up."""
        x, y = self.place
        is_stopped = self.go(0, dx)
        if not is_stopped or not rise:
            return is_stopped
        # Try again from higher up, and keep whichever try gets farther.
        low_place = self.place
        low_hits = self.hits
        self.place = [x, y]
        self.go(1, rise)
        is_stopped = self.go(0, dx)
        high_hits = self.hits
        if abs(self.place[0] - x) <= abs(low_place[0] - x) + self.touch:
            self.place = low_place
            self.hits = low_hits
            return True
        self.go(1, y - self.place[1])
        self.hits = high_hits
        return is_stopped

    def _depths(self, obstacle: Obstacle, axis: int) -> tuple[float, float]:
        """Returns how far back, and how far on, the Rect would have to go to clear an obstacle."""
        back = self.place[axis]
        low = self.place[1 - axis] + self.touch
        high = low + self.size[1 - axis] - 2 * self.touch
        _, _, start, end = obstacle.spans[axis]
        if start >= high or end <= low:
            return 0.0, 0.0
        near = obstacle.edge(axis, False, low, high)
        far = obstacle.edge(axis, True, low, high)
        return back + self.size[axis] - near, far - back

    def overlaps(self, obstacle: Obstacle, axis: int = 0) -> bool:
        """Returns whether the Rect is in an obstacle by more than a touch."""
        return min(self._depths(obstacle, axis)) > self.touch

    def leave_out_platforms(self, is_y_up: bool, travel_of: Callable[[int | None], float]) -> None:
        """Drops the one-way platforms that the Rect is not above, give or take a lip.

        One that has risen past the Rect's feet, by its entity's travel along y, lifts the Rect.
        """
        lip = _LIP * self.touch
        y = self.place[1]
        height = self.size[1]

        def is_below_rect(platform: Obstacle) -> bool:
            _, _, least_y, greatest_y = platform.spans[0]
            below_top = greatest_y - y if is_y_up else y + height - least_y
            if below_top < lip:
                return True
            to_less_y, to_greater_y = self._depths(platform, 1)  # which allow for a slope
            depth = to_greater_y if is_y_up else to_less_y
            if depth < lip:
                return depth > 0
            up = 1 if is_y_up else -1
            has_risen_past = depth < lip + travel_of(platform.entity) * up
            if has_risen_past:
                self.place[1] += up * (math.ceil(depth - self.touch) if self.is_whole else depth)
            return has_risen_past

        self.obstacles = [
            obstacle
            for obstacle in self.obstacles
            if not obstacle.is_one_way or is_below_rect(obstacle)
        ]

    def get_clear(self) -> bool:
        """Leaves all obstacles by the shortest straight way, and returns whether it could.

        It stays in a loose thing that it is deep in.
        """
        if self._escape(min(self.size) / 2):
            return True
        self.obstacles = [
            obstacle
            for obstacle in self.obstacles
            if not (obstacle.is_loose and self.overlaps(obstacle))
        ]
        return self._escape(max(self.size))

    def _escape(self, farthest: float) -> bool:
        """Tries all four directions, and moves to the nearest clear place within `farthest`."""
        start = self.place
        exits = []
        tolerance = self.touch if self.is_whole else self.touch / 2
        for axis, side in ((1, 0), (1, 1), (0, 0), (0, 1)):
            self.place = list(start)
            gone = 0.0
            while gone <= farthest:
                both_ways = (self._depths(obstacle, axis) for obstacle in self.obstacles)
                overlaps = (depths for depths in both_ways if min(depths) > tolerance)
                depth = max((depths[side] for depths in overlaps), default=0)
                if not depth:
                    exits.append((gone, self.place))
                    break
                gone += max(math.ceil(depth - tolerance), 1) if self.is_whole else depth
                self.place[axis] = start[axis] + (gone if side else -gone)
        _, self.place = min(exits, key=lambda way_out: way_out[0], default=(0, start))
        return bool(exits)
