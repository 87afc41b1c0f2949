"""Plays a recording."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from ...ecs.state import as_checkpoint_error
from ...psr import CheckpointError
from ...psr.files import locate, tidy
from ..engine import Engine
from ..recording import Difference, FrameReader, open_recording
from .playback import Playback
from .simulation import Simulation


class Replay:
    """Plays a recording in an engine of its own.

    Draw its `engine` and listen to it, but move it on only through `step` and `seek`.

    It shows the frames that were recorded, as a `Mirror` would. A recording of format 1 has none,
    and is simulated.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        plugins: Iterable[Callable[[Any], object]] = (),
        root: str | os.PathLike[str] | None = None,
        simulate: bool = False,
    ) -> None:
        """Opens a recording at its start. Raises `CheckpointError`.

        Without the game's `plugins`, their types are left out.
        With `simulate`, the run is made again from the game's calls, which takes the plugins.
        """
        recording = self._recording = open_recording(locate(path))
        self._root = None if root is None else locate(root)
        self._plugins = list(plugins) if isinstance(plugins, Iterable) else plugins
        self._simulation: Simulation | None = None
        self._player: Playback | Simulation
        if simulate or recording.format == 1:
            self._player = self._get_simulation()
            self._player.refuse_unless_whole()
        else:
            frames = recording.frames()
            with as_checkpoint_error(recording.path):
                reader = FrameReader(frames)
            self._player = Playback(
                recording.path, reader, self._plugins, self._root, self._simulate_to_here
            )
        self.engine: Engine = self._player.engine
        """The engine that shows the recording."""
        self.position = 0
        """How many of the recording's ticks have been played."""
        self.length = self._player.length
        """The number of ticks in the recording."""
        self.is_complete = recording.is_complete
        """False if it ends before its recorder was closed, as that of a killed game does."""

    @property
    def warning(self) -> str | None:
        """Why what is being simulated may not be the game that was played, once that is known."""
        return self._player.warning if isinstance(self._player, Simulation) else None

    def step(self, n: int = 1) -> int:
        """Plays up to `n` ticks, and returns how many there were. Raises `CheckpointError`."""
        count = max(min(n, self.length - self.position), 0)
        self._move(self._player.step, count)
        return count

    def seek(self, position: int) -> None:
        """Goes to that many ticks from the start. Raises `CheckpointError`."""
        self._move(self._player.seek, max(min(int(position), self.length), 0))

    def _move(self, move: Callable[[int], object], number: int) -> None:
        try:
            move(number)
        finally:
            self.position = self._player.position

    def checkpoint_before(self, position: int) -> int:
        """Returns where a seek to `position` simulates from, or `position` if frames are shown."""
        return self._player.checkpoint_before(position)

    def verify(self, progress: Callable[[int], object] | None = None) -> Difference | None:
        """Simulates from the start, and stops at the first difference from the recorded run.

        Returns that difference, or None. `progress` is told each position. Raises
        `CheckpointError` if the recording cannot be simulated.
        """
        simulation = self._get_simulation()
        difference = simulation.verify(progress)
        self.seek(simulation.position)
        return difference

    def _get_simulation(self) -> Simulation:
        """Returns the simulation of the recording, which is made when it is first needed."""
        if self._simulation is None:
            self._simulation = Simulation(self._recording, self._plugins, self._root)
        return self._simulation

    def _simulate_to_here(self) -> Engine | None:
        """Returns an engine with the whole state of this position, if simulating gives that."""
        try:
            return self._get_simulation().engine_at(self._player.position)
        except CheckpointError:
            return None

    def close(self) -> None:
        """Closes its engine."""
        self._player.engine.close()
        if self._simulation is not None:
            self._simulation.engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def files_read_by(replay: Replay) -> list[Path]:
    """Returns the scenes, images and sounds that a replay shows."""
    return [tidy(path) for path in replay._player.files_read()]
