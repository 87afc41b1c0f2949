"""Running esper code in our world, and redoing what it changed through the usual doors."""

import inspect
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from .esper_context import ABSENT, ForeignChanges, Processor
from .lifecycle import commit, despawn, detach
from .plan import Plan
from .schedule import Phase

if TYPE_CHECKING:
    from .core import Core


class Foreign:
    def __init__(self, core: "Core") -> None:
        self._core = core
        self._phases: dict[int, Phase] = {}
        self._with_dt: dict[type, bool] = {}

    def world(self) -> AbstractContextManager[None]:
        return self._core.esper.current(self._reconcile)

    def add(self, processor: Processor, phase: Phase, priority: int) -> None:
        self._phases[id(processor)] = phase
        with self.world():
            self._core.esper.add_processor(processor, priority)

    def run(self, phase: Phase, dt: float) -> None:
        for processor in list(self._core.esper.processors):
            if self._phases.get(id(processor), Phase.ACTUATORS) is phase:
                try:
                    with self.world():
                        processor.process(*((dt,) if self._takes_dt(processor) else ()))
                except Exception as error:
                    error.add_note(f"raised by the esper processor {type(processor).__name__}")
                    self._core.fail(error)

    def _takes_dt(self, processor: Processor) -> bool:
        cls = type(processor)
        if cls not in self._with_dt:
            self._with_dt[cls] = bool(inspect.signature(processor.process).parameters)
        return self._with_dt[cls]

    def _reconcile(self, changes: ForeignChanges) -> None:
        core, records = self._core, self._core.world.records
        despawn(core, sorted(changes.deleted & records.keys()))
        edits = {key: new for key, new in changes.components.items() if key[0] in records}
        for (entity, cls), _ in edits.items():
            if cls in records[entity].components:
                detach(core, {entity: [cls]})
        added: dict[int, dict[type, Any]] = dict(changes.created)
        for (entity, cls), component in edits.items():
            if component is not ABSENT:
                added.setdefault(entity, {})[cls] = component
        if not added:
            return
        plan = Plan(core, core.world, core.definitions)
        with core.planning(plan):
            for entity, components in added.items():
                if entity in changes.created:
                    plan.create(None, None, entity)
                plan.attach(entity, components)
        commit(core, plan)
