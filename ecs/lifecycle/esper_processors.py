"""Runs a host's esper code on our world."""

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
    """Runs esper processors, and `App.esper_world` blocks.

    esper's functions know nothing of plans and hooks. So the changes that they make are noted, and
    are made again the usual way when the esper code returns.
    """

    _catalog: Catalog
    _current: Current
    _operations: Operations
    _esper: EsperContext
    _writer: FieldWriter
    _planner: Planner
    _lifecycle: Lifecycle

    def __post_init__(self) -> None:
        self._phases: dict[int, Phase] = {}
        """The phase of each processor, by its id."""
        self._with_dt: dict[type, bool] = {}

    def world(self) -> AbstractContextManager[None]:
        """Returns a context in which esper's functions act on our entities."""
        return self._esper.current(self._reconcile)

    def add(self, processor: Processor, phase: Phase, priority: int) -> None:
        """Adds a processor to a phase. Those with a higher `priority` run first."""
        self._phases[id(processor)] = phase
        with self.world():
            self._esper.add_processor(processor, priority)

    def run(self, phase: Phase, dt: float) -> None:
        """Runs the processors of a phase. Their exceptions are raised when the tick has ended."""
        for processor in list(self._esper.processors):
            if self._phases.get(id(processor), Phase.ACTUATORS) is phase:
                try:
                    with self.world():
                        arguments = (dt,) if self._takes_dt(processor) else ()
                        processor.process(*arguments)
                except Exception as error:
                    error.add_note(f"raised by the esper processor {type(processor).__name__}")
                    self._operations.fail(error)

    def _takes_dt(self, processor: Processor) -> bool:
        cls = type(processor)
        if cls not in self._with_dt:
            self._with_dt[cls] = bool(inspect.signature(processor.process).parameters)
        return self._with_dt[cls]

    def _reconcile(self, changes: ForeignChanges) -> None:
        """Makes the changes that esper code asked for, with the usual checks and hooks."""
        records = self._current.world.records
        self._lifecycle.despawn(sorted(changes.deleted & records.keys()))
        edits = {
            (entity, cls): component
            for (entity, cls), component in changes.components.items()
            if entity in records
        }
        self._remove_old_components(edits)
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

    def _remove_old_components(self, edits: dict[tuple[int, type], Any]) -> None:
        """Removes each component that `edits` replaces, or that it marks as `ABSENT`.

        A replaced one that others need is overwritten instead, and is taken out of `edits`.
        """
        records = self._current.world.records
        leaving: dict[int, list[type]] = {}
        for entity, cls in edits:
            if cls in records[entity].components:
                leaving.setdefault(entity, []).append(cls)
        for entity, types in leaving.items():
            for cls in list(types):
                try:
                    self._lifecycle.refuse_if_needed(entity, cls, along=types)
                except SceneError:
                    if edits[entity, cls] is ABSENT or not self._catalog.components.of(cls):
                        raise
                    types.remove(cls)
                    self._overwrite(entity, edits.pop((entity, cls)))
        self._lifecycle.detach(leaving)

    def _overwrite(self, entity: int, component: object) -> None:
        """Copies a new component's parameters into the one that the entity already has."""
        cls = type(component)
        present = self._current.world.records[entity].components[cls]
        for name, field in record_of(cls).fields.items():
            value = getattr(component, name)
            if field.declaration.role is Role.PARAMETER and value != getattr(present, name):
                address = Address(entity, None, self._catalog.component_name(cls), (name,))
                self._writer.write(address, value)
