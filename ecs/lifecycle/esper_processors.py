"""Running esper code in our world, and redoing what it changed through the usual doors."""

import inspect
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from ...psr import Role, SceneError, record_of
from ..catalog import Address, Catalog, Current
from ..tick import Operations, Phase
from ..wiring import FieldWriter
from ..world import ABSENT, EsperContext, ForeignChanges, Processor
from .lifecycle import Lifecycle
from .plan import Planner


@dataclass(eq=False)
class EsperProcessors:
    _catalog: Catalog
    _current: Current
    _operations: Operations
    _esper: EsperContext
    _writer: FieldWriter
    _planner: Planner
    _lifecycle: Lifecycle

    def __post_init__(self) -> None:
        self._phases: dict[int, Phase] = {}
        self._with_dt: dict[type, bool] = {}

    def world(self) -> AbstractContextManager[None]:
        return self._esper.current(self._reconcile)

    def add(self, processor: Processor, phase: Phase, priority: int) -> None:
        self._phases[id(processor)] = phase
        with self.world():
            self._esper.add_processor(processor, priority)

    def run(self, phase: Phase, dt: float) -> None:
        for processor in list(self._esper.processors):
            if self._phases.get(id(processor), Phase.ACTUATORS) is phase:
                try:
                    with self.world():
                        processor.process(*((dt,) if self._takes_dt(processor) else ()))
                except Exception as error:
                    error.add_note(f"raised by the esper processor {type(processor).__name__}")
                    self._operations.fail(error)

    def _takes_dt(self, processor: Processor) -> bool:
        cls = type(processor)
        if cls not in self._with_dt:
            self._with_dt[cls] = bool(inspect.signature(processor.process).parameters)
        return self._with_dt[cls]

    def _reconcile(self, changes: ForeignChanges) -> None:
        records = self._current.world.records
        self._lifecycle.despawn(sorted(changes.deleted & records.keys()))
        edits = {key: new for key, new in changes.components.items() if key[0] in records}
        leaving: dict[int, list[type]] = {}
        for entity, cls in edits:
            if cls in records[entity].components:
                leaving.setdefault(entity, []).append(cls)
        for entity, cls in [(entity, cls) for entity, own in leaving.items() for cls in own]:
            try:
                self._lifecycle.refuse_if_needed(entity, cls, along=leaving[entity])
            except SceneError:
                if edits[entity, cls] is ABSENT or not self._catalog.components.of(cls):
                    raise
                leaving[entity].remove(cls)
                self._overwrite(entity, edits.pop((entity, cls)))
        self._lifecycle.detach(leaving)
        added: dict[int, dict[type, Any]] = dict(changes.created)
        for (entity, cls), component in edits.items():
            if component is not ABSENT:
                added.setdefault(entity, {})[cls] = component
        if not added:
            return
        plan = self._planner.plan()
        with plan.checking():
            for entity, components in added.items():
                if entity in changes.created:
                    plan.create(None, None, entity)
                plan.attach(entity, components)
                plan.check_values(entity, components.values())
        self._lifecycle.commit(plan)

    def _overwrite(self, entity: int, component: object) -> None:
        """One that others rest on stays the object that it is, and takes the new one's values."""
        cls = type(component)
        present = self._current.world.records[entity].components[cls]
        for name, field in record_of(cls).fields.items():
            value = getattr(component, name)
            if field.declaration.role is Role.PARAMETER and value != getattr(present, name):
                self._writer.write(
                    Address(entity, None, self._catalog.component_name(cls), (name,)), value
                )
