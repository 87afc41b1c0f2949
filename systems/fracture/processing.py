"""Ends a round of jobs: commits them, settles the joints and tells the listeners."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .events import Event, JointEvent, ListenerEvent, SplitEvent
from .job import Job
from .joint import settle_joints

if TYPE_CHECKING:
    from .family import Family


def finish(jobs: Sequence[Job], families: "Sequence[Family]") -> list[Event]:
    """A program's or a listener's exception is raised last, when every listener has been told."""
    news: list[tuple[ListenerEvent, Sequence[Family]]] = []
    try:
        for job in jobs:
            news += [(event, [job.actor.family]) for event in job._commit()]
    finally:
        for job in jobs:
            job.actor.family._busy.discard(job.actor.index)
    news += [(event, event.joint.families) for event in settle_joints(families)]
    errors = [job.error for job in jobs if job.error]
    for event, hearers in news:
        for listener in dict.fromkeys(each for family in hearers for each in family._listeners):
            try:
                listener(event)
            except Exception as error:
                errors.append(error)
    if errors:
        raise errors[0]
    return [event for event, _ in news if isinstance(event, SplitEvent | JointEvent)]
