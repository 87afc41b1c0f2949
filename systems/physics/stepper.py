"""One tick of physics, as a list of passes before and after each `space.step`.

Most passes correct something that pymunk does badly. Each of those has a file in `stepping/`, whose
header says what it corrects and why. The passes hand their findings on in a `Step`.
"""

from collections.abc import Callable
from functools import partial

from ...ecs import App
from .contacts import Collisions, ForceMeter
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
    moving_platforms,
    notice_settling,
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
            lambda _: bodies.changer.catch_up(),
            lambda _: bodies.pushes.exert_forces(),
            lambda _: meter.note_forces(),
            reader.read_before,
            departures.note_who_is_present,
        ]
        self._passes_before_unless_still: list[Pass] = [
            columns.find,
            sweeper.hold_back_fast_bodies,
        ]
        # Here the Space steps.
        self._passes_after: list[Pass] = [
            lambda _: bodies.changer.catch_up(),
            lambda _: joints.wake_shapeless(),
            departures.find_who_has_left,
            columns.damp_sway,
            sweeper.release_those_let_through,
            reader.read_after,
            partial(drop_runaways, app, bodies),
            reader.compare,
            lambda step: meter.note_step((step.before, step.after)),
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
        state.start_tick()
        if self.host_steps:
            # The host's steps are yet to come, so the forces wait for them.
            state.shifts = {}
        else:
            self._run_substeps(dt)
            state.acting = {}
            state.pushing = {}
        if app.settings.wrap and app.settings.bounds:
            wrap_around(app, self._bodies)
        stirred_states = self._step.after if self.stirred else None
        notice_settling(app, self._bodies, stirred_states, dt, self._settings.pixels_per_unit)

    def _run_substeps(self, dt: float) -> None:
        substeps = self._app.settings.substeps
        self.forget_tick()
        self._bodies.changer.catch_up()
        with moving_platforms(self._bodies, dt, 1 / self._settings.pixels_per_unit):
            for substep in range(substeps):
                self._bodies.poses.carry_children()
                self.before_step(dt / substeps, is_first=substep == 0)
                self._solver.step(dt / substeps, self.restored_contacts.is_due)
                self.after_step(dt / substeps, is_last=substep == substeps - 1)

    def before_step(self, dt: float, is_first: bool = True) -> None:
        """Runs the passes that come before a step. `is_first` is for the first one of a tick."""
        step = self._step
        step.is_first = is_first
        step.dt = dt
        step.pixel = 1 / self._settings.pixels_per_unit
        _run(self._passes_before, step)
        # `is_still` and `after` are those of the last step.
        stays_still = step.is_still and step.before is step.after
        if not stays_still:
            _run(self._passes_before_unless_still, step)

    def after_step(self, dt: float, is_last: bool = True) -> None:
        """Runs the passes that come after a step. `is_last` is for the last one of a tick."""
        step = self._step
        step.dt = dt
        step.pixel = 1 / self._settings.pixels_per_unit
        step.is_last = is_last
        step.is_by_host = self.host_steps
        _run(self._passes_after, step)
        self.stirred |= not step.is_still
        if self.restored_contacts.is_due or self.reporter.may_have_news(step):
            _run(self._passes_after_unless_quiet, step)
        else:
            self.restored_contacts.was_just_applied = False
            self.reporter.note_quiet_step()
        self._joints.break_overloaded(dt)

    def forget_tick(self) -> None:
        """Forgets what happened in the last tick."""
        self.stirred = False
        self.reporter.clear()

    def clear(self) -> None:
        """Forgets all that the passes know of the world, since another is taking its place."""
        self._step = Step()
        self.meter.note_step(None)
        self.reporter.clear()
        self._solver.clear()
        self._reader.clear()
        self._departures.clear()
        self._columns.clear()
        self._sweeper.clear()
        self._squeezes.clear()


def _run(passes: list[Pass], step: Step) -> None:
    for run_pass in passes:
        run_pass(step)
