"""Python's cycle collector, during work that makes a great many objects and no garbage."""

import gc


class _CollectorPause:
    def __enter__(self) -> None:
        self._was_on = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_on:
            gc.enable()


def collector_paused() -> _CollectorPause:
    """It would walk all the new objects again and again, for half of a large load's time."""
    return _CollectorPause()
