"""Measures how much is left of an original, and declares it destroyed."""

from ....ecs import App
from ...physics import Body, Collider
from ..model import Breakable, DamageCause, DestroyedEvent, Destructibles, Piece
from ..rubble import RubbleCleanup


class Integrity:
    """Keeps each destructible's `integrity` and `destroyed` up to date."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._destructibles = app.service(Destructibles)
        self._cleanup = app.service(RubbleCleanup)

    def measure(self, breakable: Breakable) -> float:
        """Returns the soundness of all that still counts as the original, from 1 to 0."""
        app = self._app
        standing = {}
        if breakable.settings.islands == "stay":
            for actor, entity in breakable.entities.items():
                if app.component(entity, Body).type == "static":
                    standing[actor] = entity
        piece = app.try_component(breakable.source, Piece)
        if piece is not None and breakable.entities.get(piece.actor) == breakable.source:
            standing[piece.actor] = breakable.source
        if not standing:
            return 0.0
        area = sum(app.component(entity, Collider).area for entity in standing.values())
        return breakable.soundness(list(standing), area)

    def lower(self, breakable: Breakable, cause: DamageCause) -> None:
        """Lowers an original's integrity after damage, and destroys it if that is low enough."""
        settings = breakable.settings
        settings.integrity = min(settings.integrity, self.measure(breakable))
        if settings.integrity <= settings.destroyed_at:
            self.destroy(breakable, cause)

    def destroy(self, breakable: Breakable, cause: DamageCause) -> None:
        """Marks an original as destroyed and tells the game, unless that has been done."""
        settings = breakable.settings
        if settings.destroyed:
            return
        settings.destroyed = True
        self._app.mark_changed(breakable.source)
        material = settings.material or ""
        self._app.emit(
            DestroyedEvent(breakable.source, cause.position, material, cause.cause, cause.by)
        )
        self.turn_to_rubble(breakable)

    def turn_to_rubble(self, breakable: Breakable) -> None:
        """Makes rubble of what is left of a destroyed original, if that is loose by now."""
        app = self._app
        source = breakable.source
        rubble = breakable.settings.rubble
        body = app.try_component(source, Body)
        piece = app.try_component(source, Piece)
        if body is None or piece is None or body.type != "dynamic":
            return
        for name, value in rubble.body_fields.items():
            if getattr(body, name) != value:
                setattr(body, name, value)
        if rubble.tags is not None:
            app.set_tags(source, rubble.tags)
        if piece.expires is None:
            piece.expires = rubble.expiry(app)
            app.mark_changed(source)
            self._cleanup.add(source, piece)
        self._destructibles.tell_physics([(source, piece)])
