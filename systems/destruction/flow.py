"""The path of a hit through one tick. Read this file from the top to follow one explosion.

A destructible is made of **chunks**, which **bonds** hold together. The fracture **toolkit**
(`systems/fracture/`) keeps them in a **family**, and calls each connected group an **actor**. Here
each actor is a **piece**: an entity with a body. A `Breakable` holds one family and its pieces.

`Destruction.explode` has checked its arguments and left an order in the `DamageQueue`. The next
tick steps the physics, and then runs the three systems here. Each hands values on to the next:

1. `deal_damage` turns orders, impacts and stress into damage that is queued on bonds, and notes
   the **causes**. An explosion's order becomes a `Blast`, which knows what it reaches.
2. `fracture` has the toolkit carry out that damage. It gives the **fractures**: which bonds broke,
   and which actors came apart.
3. `make_pieces` makes an entity or a shard of each new actor, and emits the splits. The **outcome**
says what is left to do: joints to move, and the ways in which a blast pushes the pieces.
   Before that push, all that has lost its support comes loose too (`support/`).

The game's listeners hear the events at the end of the tick.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...ecs import App
from ..fracture.compaction import compact
from ..physics import Physics
from .damage import AnchoredStress, Blast, Damager, LooseStress, rounds_of_tick
from .dust import Dust
from .model import (
    Breakable,
    Carve,
    CarveArea,
    Cause,
    DamageCause,
    DamageCauses,
    DamageOrder,
    DamageQueue,
    Destructibles,
    Explosion,
    Fill,
    Fuse,
    Hit,
    Paint,
    Piece,
    RemoveChunks,
    Repair,
    Shatter,
    ShatterTiles,
    Slice,
    Weaken,
)
from .pieces import (
    Breaker,
    Cuts,
    Fractures,
    Fuser,
    ImpactCracks,
    Integrity,
    Outcome,
    ShardMaker,
    drop_bare_tiles,
    find_fractures,
    fling,
    paint,
)
from .rubble import RubbleCleanup
from .support import Settler
from .terrain import Crumbler, Filler
from .tile_maps import TileMaps
from .tile_waker import TileWaker


@dataclass
class _TickWork:
    """The values that one tick's three systems hand on to each other."""

    orders: list[DamageOrder] = field(default_factory=list)
    causes: DamageCauses = field(default_factory=DamageCauses)
    blasts: list[Blast] = field(default_factory=list)
    fusions: list[Fuse] = field(default_factory=list)
    fractures: Fractures = field(default_factory=Fractures)
    outcome: Outcome = field(default_factory=Outcome)


class _Steps(NamedTuple):
    """What one kind of order does. Each step is a function of the order."""

    damage: Callable[[Any], object] | None = None
    """It runs in `deal_damage`."""
    reshape: Callable[[Any], object] | None = None
    """It runs in `make_pieces`, once the tick's damage has become pieces."""


class HitFlow:
    """The systems of the `damage`, `fracture` and `bodies` phases."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._queue = app.service(DamageQueue)
        self._destructibles = app.service(Destructibles)
        self._damager = app.service(Damager)
        self._anchored_stress = app.service(AnchoredStress)
        self._loose_stress = app.service(LooseStress)
        self._breaker = app.service(Breaker)
        self._shard_maker = app.service(ShardMaker)
        self._maps = app.service(TileMaps)
        self._settler = Settler(app)
        self._cracks = ImpactCracks(app)
        self._tiles = TileWaker(app)
        self._work = _TickWork()
        self._steps = self._steps_of_orders(self._damager, Cuts(app), app.service(Filler))

    def _steps_of_orders(self, damager: Damager, cuts: Cuts, filler: Filler) -> dict[type, _Steps]:
        """Returns the table that says what each kind of order does."""
        return {
            Explosion: _Steps(damage=self._explode),
            Hit: _Steps(damage=lambda order: damager.hit(order, self._work.causes)),
            Shatter: _Steps(
                damage=lambda order: damager.shatter(order, self._work.causes), reshape=self._fling
            ),
            ShatterTiles: _Steps(),  # Waking its tiles turns it into a `Shatter` for each.
            Weaken: _Steps(damage=lambda order: damager.weaken(order, self._work.causes)),
            RemoveChunks: _Steps(
                damage=lambda order: damager.remove_chunks(order, self._work.causes)
            ),
            Slice: _Steps(reshape=lambda order: cuts.slice(order, self._work.outcome)),
            Carve: _Steps(reshape=lambda order: cuts.carve(order, self._work.outcome)),
            CarveArea: _Steps(reshape=lambda order: cuts.carve(order, self._work.outcome)),
            Fill: _Steps(reshape=lambda order: filler.fill(order, self._work.outcome)),
            Repair: _Steps(reshape=lambda order: filler.repair(order, self._work.outcome)),
            Paint: _Steps(reshape=self._paint),
            Fuse: _Steps(reshape=lambda order: self._work.fusions.append(order)),
        }

    def deal_damage(self, app: App, _: float) -> None:
        """Queues on the families all the damage of this tick, and notes its causes."""
        self._settler.place_fresh()
        impacts = self._physics.impacts
        if not (impacts or self._queue.orders or self._destructibles.breakables):
            return
        work = self._work = _TickWork(orders=self._queue.orders)
        self._queue.orders = []
        if self._maps.grids:
            self._tiles.wake_for_impacts(impacts)
            work.orders += self._tiles.wake_for_orders(work.orders)
        cracks = DamageCauses()
        if impacts or work.orders:
            cracks = self._cracks.crack(impacts, work.orders, work.outcome)
        self._loose_stress.deal_blows(work.causes)
        for impact in impacts:
            self._damager.impact(impact, work.causes)
        for order in work.orders:
            if damage := self._steps[type(order)].damage:
                damage(order)
        for entity, cause in cracks.items():  # A crack names the cause only if nothing else does.
            work.causes.setdefault(entity, cause)
        rounds = rounds_of_tick(app)
        self._anchored_stress.note_stirring()
        is_busy = bool(work.orders or work.causes)
        if rounds:
            is_busy |= self._anchored_stress.run_round(rounds[0], work.causes, is_busy)
        self._loose_stress.deal_loads(rounds, work.causes, is_busy or bool(work.causes))

    def _explode(self, order: Explosion) -> None:
        blast = Blast(self._app, order)
        self._damager.explode(blast, self._work.causes)
        self._work.blasts.append(blast)

    def fracture(self, app: App, _: float) -> None:
        """Has the toolkit find what has come apart in each damaged family."""
        damaged = self._damaged_breakables()
        if not damaged:
            return
        for breakable in damaged:
            self._damager.explain_queued(breakable, self._work.causes)
        self._work.fractures = find_fractures(app, damaged)

    def _damaged_breakables(self) -> list[Breakable]:
        """Returns those that have a cause, and those that the game has damaged by the toolkit."""
        breakables = self._destructibles.breakables
        pieces = (self._app.try_component(entity, Piece) for entity in self._work.causes)
        sources = {piece.source for piece in pieces if piece}
        waiting = set(self._destructibles.registry.take_waiting())
        if not waiting <= {breakables[source].family for source in sources}:
            sources |= {source for source in breakables if breakables[source].family in waiting}
        return [breakables[source] for source in sorted(sources)]

    def make_pieces(self, app: App, _: float) -> None:
        """Turns the fractures into entities, makes the cuts, and sets the pieces moving."""
        work = self._work
        later_rounds = rounds_of_tick(app)[1:]
        if work.causes or work.orders or later_rounds:
            self._breaker.make_pieces(work.fractures, work.causes, work.outcome)
            for now in later_rounds:  # A tick of more than a sixtieth of a second has several.
                self._run_later_round(now)
            for order in work.orders:
                if reshape := self._steps[type(order)].reshape:
                    reshape(order)
        self._breaker.move_joints(work.outcome)
        if work.fusions:
            app.service(Fuser).fuse(work.fusions)
        if self._maps.grids and (work.causes or work.orders or self._physics.impacts):
            self._queue.orders += self._tiles.settle()
        self._settler.settle(work.outcome)
        if work.blasts or work.outcome.shards:
            self._push(work.blasts, work.outcome)
        self._clear_up(work.outcome)
        self._work = _TickWork()

    def _push(self, blasts: list[Blast], outcome: Outcome) -> None:
        """Sets the new shards flying, and then has each blast push all that is loose."""
        new_shards = self._shard_maker.launch(outcome.shards)
        origins = {slot: (shard.parent, shard.way_out) for slot, shard in new_shards.items()}
        for blast in blasts:
            if blast.order.impulse:
                blast.push(outcome.ways_out)
                blast.push_shards(origins)

    def _run_later_round(self, now: int) -> None:
        causes = DamageCauses()
        self._anchored_stress.run_round(now, causes, is_busy=False)
        damaged = [self._destructibles.breakables[source] for source in causes]
        self._breaker.make_pieces(find_fractures(self._app, damaged), causes, self._work.outcome)

    def _fling(self, order: Shatter) -> None:
        """Sends the pieces of a shattered entity flying, if the order gives a speed."""
        outcome = self._work.outcome
        for event in outcome.split_events:
            if order.speed and event.entity == order.entity:
                shards = [shard for shard in outcome.shards if shard.parent == event.entity]
                fling(self._app, event.pieces, shards, order.speed)
                return

    def _paint(self, order: Paint) -> None:
        for painted in paint(self._app, order):
            self._app.mark_changed(painted.breakable.source)
            self._breaker.show(painted, self._work.outcome)

    def _clear_up(self, outcome: Outcome) -> None:
        """Piles soil, drops retired chunks, takes rubble away, and throws the tick's dust."""
        app = self._app
        crushed = list(self._physics.core.aftermath.crushed)
        app.service(Crumbler).run(crushed, outcome)
        for breakable in outcome.regrown:
            self._compact(breakable)
        self._remove_rubble(crushed, outcome)
        self._breaker.correct_events(outcome)
        app.service(Dust).throw()

    def _compact(self, breakable: Breakable) -> None:
        if not breakable.family.released and (living := compact(breakable.family)):
            self._anchored_stress.renumber(breakable.source, living.bonds)
            drop_bare_tiles(breakable)

    def _remove_rubble(self, crushed: list[int], outcome: Outcome) -> None:
        """Despawns what is due to go, and the debris that something heavy has left no room."""
        app = self._app
        going = app.service(RubbleCleanup).due()
        for entity in crushed:
            if app.has(entity, Piece):
                app.service(Dust).around(self._destructibles.of(entity), entity)
                going.add(entity)
        going |= self._turn_to_shards(going, outcome)
        if not going:
            return
        for entity in sorted(going):
            if original := self._destructibles.breakables.get(entity):
                lost = DamageCause(Cause.LOST, self._physics.middle(entity), 0.0)
                app.service(Integrity).destroy(original, lost)
        app.despawn_all(sorted(going))

    def _turn_to_shards(self, going: set[int], outcome: Outcome) -> set[int]:
        """Makes shards of the entities that are now too small or too many, and returns those."""
        maker = self._shard_maker
        keepers = {event.entity for event in outcome.split_events} - going
        too_small = set(filter(maker.is_due, keepers))
        too_many = self._app.service(RubbleCleanup).surplus(going | too_small)
        shards = []
        for entity in sorted(too_small):
            shards += maker.take_place_of(entity, fades_now=False)
        for entity in too_many:
            shards += maker.take_place_of(entity, fades_now=True)
        maker.launch(shards)
        return too_small.union(too_many)
