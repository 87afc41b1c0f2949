"""The checks of a plan that must wait until all of its entities have been built."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...psr import Problem, Role, SceneError, ShardkitError
from ...psr.errors import FollowOnProblem, LimitError
from ..catalog import Address, Draft
from ..wiring import connect, look_up, repository_fields, repository_path
from ..world import Part, call_part, membership

if TYPE_CHECKING:
    from .plan import Plan


def find_problems(plan: "Plan") -> None:
    """Runs every check, adds what is wrong to `plan.problems`, and fills `plan.links`."""
    for entity, reference, problem in plan.reading.unmet_requirements(plan.allows_missing_targets):
        keys = plan.problems.path_to(entity, reference)
        plan.problems.add_at(SceneError(problem), entity, *keys)
    _check_components(plan)
    for subsystem in plan.subsystems:
        for part in subsystem.parts.values():
            _check_part(plan, part)
    _check_name_clashes(plan)
    _connect_links(plan)


def _check_components(plan: "Plan") -> None:
    """Runs the plugins' `check` hooks, and then checks that components have what they need."""
    planned_types = {cls for components in plan.components.values() for cls in components}
    for watch in plan.catalog.watches:
        if watch.check is None:
            continue
        for cls in plan.catalog.derived_from(watch.cls) or [watch.cls]:
            if cls in planned_types:
                _run_check_hook(plan, watch.check, cls, planned_types)
    if plan.unresolved:  # A needed component may be missing only because of another mistake.
        return
    for cls in planned_types:
        for needed in plan.catalog.needed.get(cls, ()):
            for entity, components in plan.components.items():
                if cls in components and plan.resolver.component(entity, needed) is None:
                    name = plan.catalog.component_name(needed)
                    _report(plan, SceneError(f"needs a {name}"), entity, cls)


def _run_check_hook(
    plan: "Plan", hook: Callable[[Draft, Any], object], cls: type, planned_types: set[type]
) -> None:
    """Calls a hook for each planned `cls`. Types that the hook adds go into `planned_types`."""
    for entity, components in list(plan.components.items()):
        if cls not in components:
            continue
        draft = Draft(plan, entity)
        try:
            # If the component itself has a mistake, `draft.get` raises a problem that is not shown.
            if not plan.unresolved or draft.get(cls) is not None:
                hook(draft, components[cls])
        except (ShardkitError, ValueError) as error:
            _report(plan, error, entity, cls)
        planned_types.update(components)


def _report(plan: "Plan", error: Exception, entity: int, cls: type) -> None:
    """Adds an error to the plan's problems, placed where the component was written."""
    name = plan.catalog.component_name(cls)
    problems = error.problems if isinstance(error, SceneError) else [Problem(str(error))]
    error_type = LimitError if isinstance(error, LimitError) else SceneError
    for problem in problems:
        unplaced = replace(problem, place=None, path=())
        plan.problems.add_at(error_type(unplaced), entity, name, *problem.path)


def _component_types_for(plan: "Plan", part: Part) -> list[type]:
    """Returns the types on a part's entity, with those that it says an ancestor may have for it."""
    types = plan.resolver.component_types(part.entity)
    for cls in getattr(part, "__shardkit_from_ancestors__", ()):
        if any(plan.resolver.component(above.id, cls) for above in plan.world.lineage(part.entity)):
            types.append(cls)
    return types


def _check_part(plan: "Plan", part: Part) -> None:
    """Checks that a part accepts its entity, and that the repositories which it uses are there."""
    name = membership(part).name
    keys = ("subsystems", part.subsystem.name, name)
    has_mistake = plan.unresolved.is_in_doubt((part.entity, part.subsystem.name), name)
    try:
        refusal = call_part(part, "can_create", _component_types_for(plan, part))
        if refusal:
            raise SceneError(refusal)
    except ShardkitError as error:
        is_follow_on = has_mistake or plan.unresolved.has_components_in_doubt(part.entity)
        problem = FollowOnProblem(str(error)) if is_follow_on else Problem(str(error))
        plan.problems.add_at(SceneError(problem), part.entity, *keys)
    for field, cls in repository_fields(part, Role.USES):
        with (
            plan.problems.blame(part.entity, *keys, field),
            _allowing_missing_targets(plan, [repository_path(part, field)]),
        ):
            look_up(plan.resolver, part, field, cls)


def _check_name_clashes(plan: "Plan") -> None:
    """Checks that no repository has the name of a part or a component beside it."""
    scopes = [Address(subsystem.entity, subsystem.name) for subsystem in plan.subsystems]
    entities = {*plan.components, *(subsystem.entity for subsystem in plan.subsystems)}
    records = plan.world.records
    scopes += [Address(entity) for entity in sorted(entities) if records[entity].repositories]
    for scope in scopes:
        names = plan.resolver.owner_names(scope)
        for name in sorted({name for name in names if names.count(name) > 1}):
            other = "part" if scope.subsystem else "component"
            error = SceneError(f"'{name}' names both a {other} and a repository")
            plan.problems.add_at(error, scope.entity, *_subsystem_keys(scope), name)


def _connect_links(plan: "Plan") -> None:
    """Looks up the paths of each written link, and puts the result into `plan.links`."""
    for target, paths in plan.wanted_links.items():
        if plan.resolver.owner(target) is None:  # It could not be built.
            continue
        keys = (*_subsystem_keys(target), target.owner or "", *target.fields)
        with plan.problems.blame(target.entity, *keys), _allowing_missing_targets(plan, paths):
            plan.links[target] = connect(plan.resolver, target, paths)


def _subsystem_keys(address: Address) -> tuple[str, ...]:
    """Returns the keys that lead from a written entity to an address's subsystem, if it has one."""
    return ("subsystems", address.subsystem) if address.subsystem else ()


@contextlib.contextmanager
def _allowing_missing_targets(plan: "Plan", paths: list[str]) -> Iterator[None]:
    """Ignores a `SceneError` if a path leads to another entity, and those may be missing."""
    try:
        yield
    except SceneError:
        if not (plan.allows_missing_targets and any("/" in path for path in paths)):
            raise
