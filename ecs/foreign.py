"""Running esper code in our world, and redoing what it changed through the usual doors."""

import inspect
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from ..psr import Role, SceneError, record_of
from .editing import write
from .esper_context import ABSENT, ForeignChanges, Processor
from .lifecycle import commit, despawn, detach, refuse_if_needed
from .paths import Address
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
        leaving: dict[int, list[type]] = {}
        for entity, cls in edits:
            if cls in records[entity].components:
                leaving.setdefault(entity, []).append(cls)
        for entity, cls in [(entity, cls) for entity, own in leaving.items() for cls in own]:
            try:
                refuse_if_needed(core, entity, cls, along=leaving[entity])
            except SceneError:
                if edits[entity, cls] is ABSENT or not core.catalog.components.of(cls):
                    raise
                leaving[entity].remove(cls)
                self._overwrite(entity, edits.pop((entity, cls)))
        detach(core, leaving)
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
                plan.check_values(entity, components.values())
        commit(core, plan)

    def _overwrite(self, entity: int, component: object) -> None:
        """One that others rest on stays the object that it is, and takes the new one's values."""
        core, cls = self._core, type(component)
        present = core.world.records[entity].components[cls]
        for name, field in record_of(cls).fields.items():
            value = getattr(component, name)
            if field.declaration.role is Role.PARAMETER and value != getattr(present, name):
                write(core, Address(entity, None, core.catalog.component_name(cls), (name,)), value)
