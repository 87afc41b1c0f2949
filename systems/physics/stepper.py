"""One tick of physics, as a list of passes before and after each `space.step`.

Most passes correct something that pymunk does badly. Each of those has a file in `stepping/`, whose
header says what it corrects and why. The passes hand their findings on in a `Step`.
"""

from collections.abc import Callable
from functools import partial

from ...ecs import App
from .characters import Characters
from .contacts import Collisions, ForceMeter
from .influences import Influences
from .space import Bodies, Joints, SpaceSettings
from .stepping import (
    Columns,
    ContactReporter,
    Departures,
    RestoredContactFilter,
    Solver,
    SqueezeRelief,
    StateReader,
    Step,
    Sweeper,
    drop_runaways,
    keep_out_of_walls,
    notice_settling,
    start_platforms,
    stop_platforms,
    wrap_around,
)

Pass = Callable[[Step], object]


class Stepper:
    """Steps the Space, or takes in the host's steps, and runs the passes around each step."""

    def __init__(
        self,
        app: App,
        bodies: Bodies,
        joints: Joints,
        collisions: Collisions,
        settings: SpaceSettings,
    ) -> None:
        self._app = app
        self._bodies = bodies
        self._joints = joints
        self._settings = settings
        self.host_steps = False
        """This is true while the host's own step is being taken in, and its ticks are run."""
        self.stirred = False
        """This is true if any body moved, came or went in the running tick."""
        self.characters = Characters(bodies)
        self.influences = Influences(app, bodies)
        self.meter = meter = ForceMeter(bodies)
        self.restored_contacts = restored = RestoredContactFilter(bodies)
        self.reporter = reporter = ContactReporter(app, bodies, collisions, meter, settings)
        self._solver = Solver(bodies, settings)
        self._reader = reader = StateReader(app, bodies)
        self._departures = departures = Departures(bodies)
        self._columns = columns = Columns(bodies)
        self._sweeper = sweeper = Sweeper(app, bodies)
        self._squeezes = squeezes = SqueezeRelief(bodies, reporter)
        self._step = Step()

        self._passes_before: list[Pass] = [
            reader.read_before,
            departures.note_who_is_present,
        ]
        self._passes_before_unless_still: list[Pass] = [
            columns.find,
            sweeper.hold_back_fast_bodies,
        ]
        # Here the Space steps.
        self._passes_after: list[Pass] = [
            departures.find_who_has_left,
            columns.damp_sway,
            sweeper.release_those_let_through,
            reader.read_after,
            partial(drop_runaways, app, bodies),
            reader.compare,
        ]
        self._passes_after_unless_quiet: list[Pass] = [
            reporter.pick_fast_contacts,
            departures.add_last_contacts,
            reporter.find_impacts,
            restored.drop_old_contacts,
            reporter.report_impacts,
            reporter.report_collisions,
            squeezes.relieve,
            partial(keep_out_of_walls, bodies),
        ]

    def run_tick(self, dt: float) -> None:
        """Runs the substeps of one tick, unless the host steps, and then what follows them."""
        app = self._app
        state = self._bodies.state
        settings = app.settings
        pixels_per_unit = self._settings.scale_for(settings)
        state.start_tick()
        if self.characters.by_entity:
            self.characters.give_back_the_idle(app.tick)
        if self.host_steps:
            # The host's steps are yet to come, so the forces wait for them.
            state.shifts = {}
        else:
            self._run_substeps(dt, settings.substeps, 1 / pixels_per_unit)
            state.acting = {}
            state.pushing = {}
        if settings.wrap and settings.bounds:
            wrap_around(app, self._bodies)
        stirred_states = self._step.after if self.stirred else None
        notice_settling(app, self._bodies, stirred_states, dt, pixels_per_unit)

    def _run_substeps(self, dt: float, substeps: int, pixel: float) -> None:
        bodies = self._bodies
        step = self._step
        self.forget_tick()
        bodies.changer.catch_up()
        platforms = start_platforms(bodies, dt, pixel)
        step.dt = dt / substeps
        step.pixel = pixel
        step.is_by_host = False
        try:
            for substep in range(substeps):
                step.is_first = substep == 0
                step.is_last = substep == substeps - 1
                if bodies.poses.is_any_carried(bodies.by_row.keys()):
                    bodies.poses.carry_children()
                self._before_step(step)
                is_first_after_restore = self.restored_contacts.is_due
                self._solver.step(step.dt, is_first_after_restore, self.influences.rest_speed)
                self._after_step(step)
        finally:
            stop_platforms(bodies, platforms)

    def before_host_step(self, dt: float) -> None:
        """Runs the passes that come before a step of `dt` seconds that the host will make."""
        self._before_step(self._host_step(dt))

    def after_host_step(self, dt: float) -> None:
        """Runs the passes that come after a step of `dt` seconds that the host has made."""
        self._after_step(self._host_step(dt))

    def _host_step(self, dt: float) -> Step:
        step = self._step
        step.dt = dt
        step.pixel = 1 / self._settings.pixels_per_unit
        step.is_first = step.is_last = step.is_by_host = True
        return step

    def _before_step(self, step: Step) -> None:
        self._bodies.changer.catch_up()
        if self.characters.by_entity:
            self.characters.before_step()
        _run(self._passes_before, step)
        self.influences.before_step(step.before, step.dt, step.pixel)
        self._bodies.pushes.exert_forces()
        self.meter.note_forces()
        # `is_still` and `after` are those of the last step.
        stays_still = step.is_still and step.before is step.after
        if not stays_still:
            _run(self._passes_before_unless_still, step)

    def _after_step(self, step: Step) -> None:
        self._bodies.changer.catch_up()
        self._joints.wake_shapeless()
        _run(self._passes_after, step)
        self.meter.note_step((step.before, step.after))
        self.stirred |= not step.is_still
        if self.restored_contacts.is_due or self.reporter.may_have_news(step):
            _run(self._passes_after_unless_quiet, step)
        else:
            self.restored_contacts.was_just_applied = False
            self.reporter.note_quiet_step()
        if self.characters.by_entity:
            self.characters.after_step(step.dt)
        self._joints.break_overloaded(step.dt)

    def forget_tick(self) -> None:
        """Forgets what happened in the last tick."""
        self.stirred = False
        self.reporter.clear()

    def clear(self) -> None:
        """Forgets all that the passes know of the world, since another is taking its place."""
        self._step = Step()
        self.meter.note_step(None)
        self.reporter.clear()
        self.characters.clear()
        self.influences.clear()
        self._solver.clear()
        self._reader.clear()
        self._departures.clear()
        self._columns.clear()
        self._sweeper.clear()
        self._squeezes.clear()


def _run(passes: list[Pass], step: Step) -> None:
    for run_pass in passes:
        run_pass(step)
