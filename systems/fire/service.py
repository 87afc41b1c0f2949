"""`engine.fire`: the calls with which a game lights fires and puts them out."""

from ...ecs import App
from ...ecs.tick import recorded
from ...psr import Point, ShardkitError, fixed_fields, record_of
from .fuel import can_burn, lit_share
from .state import FireOrder, FireState


@fixed_fields
class Fire:
    """Lights what can break and is of a material with a `burn_time`. It is `engine.fire`.

    Its calls are checked at once, raising `SceneError`, and carried out in the next tick.
    """

    def __init__(self, app: App, state: FireState) -> None:
        self._app = app
        self._state = state

    @recorded
    def ignite(self, point: Point, radius: float, *, by: int | None = None) -> None:
        """Lights each dry chunk within a radius of a point, and sets off the explosives there.

        `by` is the entity that each `IgnitedEvent` names as the cause.
        """
        self._queue(point=point, radius=radius, by=by)

    @recorded
    def douse(self, point: Point, radius: float) -> None:
        """Puts out each chunk within a radius of a point. It stays as charred as it is."""
        self._queue(point=point, radius=radius, douses=True)

    def burning(self, entity: int) -> float:
        """Returns the share of an entity's area that is alight. It is 0 for one that has gone."""
        return lit_share(self._app, entity) if can_burn(self._app, entity) else 0.0

    def _queue(self, **fields: object) -> None:
        if not self._app.simulates:
            raise ShardkitError("a mirror burns nothing by itself: call this on the authority")
        self._state.orders.append(record_of(FireOrder).parse(fields))
