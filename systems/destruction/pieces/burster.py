"""Spawns a picture that is in pieces from the start. It never has a whole body to split."""

import math
import weakref
from typing import NamedTuple

import numpy as np

from ....ecs import App
from ....psr import Plain, SceneError, Vec2
from ....psr.errors import warn
from ...fracture import Asset, Family, FractureError, Pattern, load_family, save_family
from ...geometry import GeometryError
from ...images import Sprite
from ...physics import ALL_LAYERS, BURST_LAYER, Body, Physics
from ..dust import Dust
from ..families import Assets
from ..families.assets import Looks
from ..model import Breakable, Cause, DestroyedEvent, Destructible, Destructibles, SplitEvent
from .builder import PieceBuilder, allowed_mass
from .figures import NewPiece, figures_of, surplus
from .scatter import kicks
from .shard_maker import NewShard, ShardMaker, loose_body


class _Flight(NamedTuple):
    """A piece of a burst, and how it sets off."""

    piece: NewPiece
    velocity: complex
    spin: float


class Burster:
    """Makes a burst that has entities. `PictureBurster` makes one that is all shards."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._physics = app.service(Physics)
        self._destructibles = app.service(Destructibles)
        self._shattered_families = weakref.WeakKeyDictionary[Asset, Plain]()

    def burst(
        self, sprite: Sprite, center: Vec2, speed: float, velocity: Vec2, settings: Destructible
    ) -> int:
        """Spawns the pieces, and returns the first, which counts as the original.

        Raises `SceneError`, and then nothing has changed.
        """
        app = self._app
        material = settings.material = settings.material or "wood"
        settings.destroyed = True
        settings.integrity = 0.0
        asset = settings.built = self._asset_of(sprite, settings)
        for name in asset.materials:
            self._physics.material(name or material)  # This refuses an unknown one.
        family = load_family(asset, self._shattered(asset), self._destructibles.registry)
        breakable = self._destructibles.new_breakable(app.next_id, family, settings)
        flights = self._flights(_pieces_worth_a_body(breakable), speed, velocity)
        flights, shards = self._without_shards(breakable, flights, sprite, center)
        batch = self._components(breakable, flights, sprite, center)
        batch[0].append(settings)
        self._destructibles.breakables[breakable.source] = breakable
        with app.batch():
            pieces = tuple(app.spawn_built(batch, settings.rubble.tags or ()))
            app.service(ShardMaker).launch(shards)
            source = breakable.source
            bonds = np.arange(len(family.bonds))
            if len(bonds):
                app.service(Dust).along_bonds(breakable, bonds, source)
            energy = float(np.minimum(breakable.bond_energies(bonds), 1e18).sum())
            app.emit(SplitEvent(source, source, pieces, center, material, Cause.SHATTER, energy))
            app.emit(DestroyedEvent(source, center, material, Cause.SHATTER))
        return source

    def _asset_of(self, sprite: Sprite, settings: Destructible) -> Asset:
        if settings.pattern is Pattern.IMPACT:  # It cracks as if it were struck in the middle.
            settings.pattern = Pattern.RADIAL
        app = self._app
        looks = Looks(None, sprite, app.root, app.settings, self._physics.is_y_up(app.settings))
        try:
            return app.service(Assets).build(settings, looks).asset
        except (FractureError, GeometryError) as error:
            raise SceneError(str(error)) from None

    def _shattered(self, asset: Asset) -> Plain:
        """Returns the saved state of a family of an asset that has no bond left."""
        if asset not in self._shattered_families:
            family = Family(asset)
            for joint in family.joints:
                joint.release()
            family.damage_bonds(np.arange(len(family.bonds)), np.inf)
            family.separate()
            family.process()
            self._shattered_families[asset] = save_family(family)
            family.release()
        return self._shattered_families[asset]

    def _flights(self, pieces: list[NewPiece], speed: float, velocity: Vec2) -> list[_Flight]:
        places = np.array([complex(*piece.figures.center) for piece in pieces])
        weights = np.array([piece.figures.weight for piece in pieces])
        gyrations = np.array([piece.figures.gyration for piece in pieces])
        velocities, spins = kicks(self._app, places, weights, gyrations, speed)
        return list(
            map(_Flight, pieces, (velocities + complex(*velocity)).tolist(), spins.tolist())
        )

    def _without_shards(
        self, breakable: Breakable, flights: list[_Flight], sprite: Sprite, center: Vec2
    ) -> tuple[list[_Flight], list[NewShard]]:
        """Makes shards of the pieces that are small enough, except for the largest piece."""
        rubble = breakable.settings.rubble
        least = min(rubble.shards or 0, max(flight.piece.figures.area for flight in flights))
        large = []
        small = []
        for flight in flights:
            actor, figures = flight.piece.actor, flight.piece.figures
            if figures.area >= least:
                large.append(flight)
                continue
            place = complex(*center + figures.center)
            mass = allowed_mass(figures.weight)
            body = loose_body(mass, figures, place, 0.0, flight.velocity, flight.spin)
            small.append((actor.chunk_array, figures, body))
            actor.release()
        maker = self._app.service(ShardMaker)
        return large, maker.describe(
            breakable, breakable.source, sprite, small, rubble.expiry(self._app)
        )

    def _components(
        self, breakable: Breakable, flights: list[_Flight], sprite: Sprite, center: Vec2
    ) -> list[list[object]]:
        builder = PieceBuilder(self._app, breakable, sprite)
        common = vars(Body(categories=1 << BURST_LAYER, mask=ALL_LAYERS ^ 1 << BURST_LAYER))
        common |= breakable.settings.rubble.body_fields | {"filled_in": ("friction", "elasticity")}
        names = breakable.material_names
        material_indices = breakable.family.chunks.material.tolist()
        batch = []
        for piece, kick, spin in flights:
            index = material_indices[piece.actor.chunks[0]]
            material = breakable.materials[index]
            body = common | {
                "material": names[index],
                "friction": material.friction,
                "elasticity": material.elasticity,
                "mass": allowed_mass(piece.figures.weight),
                "velocity": Vec2(kick.real, kick.imag),
                "angular_velocity": math.degrees(spin),
            }
            batch.append(builder.components(piece, center + piece.figures.center, body))
        return batch


def _pieces_worth_a_body(breakable: Breakable) -> list[NewPiece]:
    """Releases the actors that are too small or too many, and returns the others."""
    actors = breakable.family.actors
    pieces = list(map(NewPiece, actors, figures_of(breakable, actors)))
    areas = [piece.figures.area for piece in pieces]
    smallest = min(breakable.settings.rubble.smallest or 0.0, max(areas))
    dust = {index for index, area in enumerate(areas) if area < smallest}
    if too_many := surplus(areas, breakable.pixel) - dust:
        dust |= too_many
        count = len(areas) - len(dust)
        warn(f"a burst of this picture has at most {count:,} pieces; the smaller ones become dust")
    for index in sorted(dust):
        actors[index].release()
    return [piece for index, piece in enumerate(pieces) if index not in dust]
