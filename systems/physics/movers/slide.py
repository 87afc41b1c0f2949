"""One Rect on its way among obstacles, an axis at a time."""

import math

from .obstacle import Obstacle


class OverlapError(Exception):
    """The Rect starts inside something."""


class Slide:
    __slots__ = ("hits", "is_whole", "obstacles", "place", "size", "touch")
    place: list[float]
    size: tuple[float, float]
    obstacles: list[Obstacle]
    hits: list[Obstacle]
    """What stopped the last `go`."""
    is_whole: bool
    touch: float

    def go(self, axis: int, distance: float) -> bool:
        """Whether it was stopped short. Raises `OverlapError`."""
        place, size, touch = self.place, self.size, self.touch
        back, low = place[axis], place[1 - axis] + touch
        front, high = back + size[axis], low + size[1 - axis] - 2 * touch
        is_back = distance < 0
        room = wanted = -distance if is_back else distance
        if self.is_whole:  # less than a pixel still feels for what is there
            wanted = round(wanted)
            room = wanted or 1
        hits: list[Obstacle] = []
        for own in self.obstacles:
            near, far, start, end = own.spans[axis]
            if start >= high or end <= low:
                continue
            if is_back:
                if near >= front - touch or back - far > room + touch:
                    continue
                gap = back - (far if own.is_box else own.edge(axis, True, low, high))
            else:
                if far <= back + touch or near - front > room + touch:
                    continue
                gap = (near if own.is_box else own.edge(axis, False, low, high)) - front
            if gap < -touch:
                if self.overlaps(own, axis):
                    raise OverlapError
            elif gap < room - touch:
                room, hits = gap, [own]
            elif hits and gap < room + touch:
                hits.append(own)
        if hits:
            wanted = math.floor(room + touch) if self.is_whole else max(room, 0)
        place[axis] += -wanted if is_back else wanted
        self.hits = hits
        return bool(hits)

    def _depths(self, own: Obstacle, axis: int) -> tuple[float, float]:
        """How far back, and how far on, it would have to go to be clear."""
        back, low = self.place[axis], self.place[1 - axis] + self.touch
        high = low + self.size[1 - axis] - 2 * self.touch
        _, _, start, end = own.spans[axis]
        if start >= high or end <= low:
            return 0.0, 0.0
        near, far = own.edge(axis, False, low, high), own.edge(axis, True, low, high)
        return back + self.size[axis] - near, far - back

    def overlaps(self, own: Obstacle, axis: int = 0) -> bool:
        return min(self._depths(own, axis)) > self.touch

    def leave_out_platforms(self, is_y_up: bool) -> None:
        """The one-way platforms that it is not above. One that has just risen a little counts."""
        lip = 300 * self.touch

        def is_below(own: Obstacle) -> bool:
            _, _, top, bottom = own.spans[0]
            y, height = self.place[1], self.size[1]
            is_under = bottom - y < lip if is_y_up else y + height - top < lip
            return is_under or 0 < self._depths(own, 1)[is_y_up] < lip

        self.obstacles = [own for own in self.obstacles if not own.is_one_way or is_below(own)]

    def get_clear(self) -> bool:
        """By the shortest straight way. It stays in a loose thing that it is deep in."""
        if self._escape(min(self.size) / 2):
            return True
        self.obstacles = [o for o in self.obstacles if not (o.is_loose and self.overlaps(o))]
        return self._escape(max(self.size))

    def _escape(self, most: float) -> bool:
        start, ways = self.place, []
        for axis, side in ((1, 0), (1, 1), (0, 0), (0, 1)):
            self.place, gone = list(start), 0.0
            while gone <= most:
                depths = (self._depths(own, axis) for own in self.obstacles)
                depth = max((own[side] for own in depths if min(own) > self.touch / 2), default=0)
                if not depth:
                    ways.append((gone, self.place))
                    break
                gone += max(math.ceil(depth - self.touch / 2), 1) if self.is_whole else depth
                self.place[axis] = start[axis] + (gone if side else -gone)
        self.place = min(ways, key=lambda way: way[0], default=(0, start))[1]
        return bool(ways)

    def walk(self, dx: float, rise: float) -> bool:
        """Along x, and over what is no higher than `rise`, which is signed. As `go`."""
        x, y = self.place
        if not (is_stopped := self.go(0, dx)) or not rise:
            return is_stopped
        stopped_at, hits, self.place = self.place, self.hits, [x, y]
        self.go(1, rise)
        is_stopped, higher_hits = self.go(0, dx), self.hits
        if abs(self.place[0] - x) <= abs(stopped_at[0] - x) + self.touch:
            self.place, self.hits = stopped_at, hits
            return True
        self.go(1, y - self.place[1])
        self.hits = higher_hits
        return is_stopped
