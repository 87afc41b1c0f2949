"""Groups, which process the actors of any families together, on any threads."""

from concurrent.futures import Executor, ProcessPoolExecutor
from typing import TYPE_CHECKING

from .actor import Actor
from .errors import FractureError, ReleasedError
from .events import Event
from .job import Job, finish_jobs

if TYPE_CHECKING:
    from .family import Family


class Group:
    """Processes actors of any families together, with one job for each damaged actor.

    An actor is in at most one group, and the pieces that it splits into stay in that group. Once
    the group is released, a call that would change it raises `ReleasedError`.
    """

    def __init__(self, executor: Executor | None = None) -> None:
        """Makes an empty group, whose `process` runs the jobs on `executor` if there is one.

        Raises `FractureError` for a pool of processes, since jobs need this process's memory.
        """
        if isinstance(executor, ProcessPoolExecutor):
            raise FractureError("jobs work on this process's memory: use a ThreadPoolExecutor")
        self.released = False
        self._executor = executor
        self._actors: dict[Actor, None] = {}
        self._families: dict[Family, None] = {}
        self._jobs: list[Job] | None = None

    @property
    def actors(self) -> list[Actor]:
        """Returns the actors that are in the group."""
        return list(self._actors)

    def add(self, actor: Actor) -> None:
        """Takes an actor in.

        Raises `FractureError` if it is in another group, or jobs are running.
        """
        self._check_idle()
        actor._check_alive()
        if actor.group not in (None, self):
            raise FractureError("the actor is in another group; remove it from that one first")
        self._join(actor)

    def remove(self, actor: Actor) -> None:
        """Lets an actor go.

        Raises `FractureError` if it is not in this group, or jobs are running.
        """
        self._check_idle()
        if actor.group is not self:
            raise FractureError("the actor is not in this group")
        self._leave(actor)

    def start(self) -> list[Job]:
        """Returns a job for each damaged actor. Run each once, on any thread, and then call `end`.

        Raises `FractureError` if the group has been started and not ended.
        """
        self._check_idle()
        self._families = {family: None for family in self._families if not family.released}
        self._jobs = [job for family in self._families for job in family._start_jobs(self)]
        return list(self._jobs)

    def end(self) -> list[Event]:
        """Runs the jobs that nobody has, waits for the others, and sends and returns the events."""
        if self._jobs is None:
            raise FractureError("the group is not being processed; call start first")
        jobs, self._jobs = self._jobs, None
        return finish_jobs(jobs, list(self._families))

    def process(self) -> list[Event]:
        """Calls `start`, runs the jobs, and returns the events from `end`."""
        jobs = self.start()
        try:
            if self._executor is not None:
                list(self._executor.map(Job.run, jobs))
        finally:
            events = self.end()
        return events

    def release(self) -> None:
        """Ends the group. Its actors stay in their families."""
        self._check_idle()
        for actor in self.actors:
            self._leave(actor)
        self._families.clear()
        self.released = True

    def _join(self, actor: Actor) -> None:
        actor.group = self
        self._actors[actor] = None
        self._families[actor.family] = None

    def _leave(self, actor: Actor) -> None:
        actor.group = None
        del self._actors[actor]

    def _check_idle(self) -> None:
        if self.released:
            raise ReleasedError("this group has been released")
        if self._jobs is not None:
            raise FractureError("the group is being processed; call end first")
