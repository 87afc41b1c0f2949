"""Keeps a mirror's time a little behind the updates that reach it."""

_LEAP = 0.25
"""Seconds. A greater error is mended at once, and a smaller one by running fast or slow."""
_MOST_BENDING = 0.1


class Clock:
    def __init__(self) -> None:
        self.pace = 1.0
        """The authority's `time_scale`, or 0 while it is paused."""
        self._error = 0.0
        """Seconds by which we are further behind than we mean to be."""

    def note(self, error: float) -> float:
        """For each update, as it arrives. Returns the seconds to leap by."""
        if abs(error) > _LEAP:
            self._error = 0.0
            return error
        # Arrivals jitter. A late one starves us, so it counts for more than an early one.
        self._error += (error - self._error) * (0.2 if error < self._error else 0.05)
        return 0.0

    def bend(self, dt: float) -> float:
        """The mirror's seconds for so many real ones."""
        gained = dt * self.pace * max(-_MOST_BENDING, min(self._error * 4, _MOST_BENDING))
        self._error -= gained
        return dt * self.pace + gained
