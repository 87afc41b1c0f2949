"""A picture that is in pieces from the start. It never has a whole body, so nothing is split."""

import math
import weakref
from typing import Any, NamedTuple

import numpy as np

from ....ecs import App, Settings, Transform
from ....psr import Plain, SceneError, Vec2
from ....psr.errors import warn
from ...fracture import Asset, Family, FractureError, Pattern, load_family, save_family
from ...geometry import GeometryError
from ...images import Sprite
from ...physics import ALL_LAYERS, BURST_LAYER, HEAVIEST, LIGHTEST, Body, Collider, Physics
from ..families import DestructibleIndex
from ..model import Breakable, Cause, DestroyedEvent, Destructible, Piece, SplitEvent
from .crowding import surplus
from .flinging import kicks
from .new_piece import Figures, figures_of
from .splitting import made


class _Picture(NamedTuple):
    """As much of a `Draft` as an asset is built from."""

    sprite: Sprite
    root: Any
    settings: Settings

    def get(self, cls: type) -> Sprite | None:
        return self.sprite if cls is Sprite else None


def _without_dust(breakable: Breakable) -> list[Figures]:
    """Releases the actors that are too small or too many for bodies. Gives the others' figures."""
    actors = breakable.family.actors
    figures = figures_of(breakable, actors)
    areas = [piece.area for piece in figures]
    smallest = min(breakable.settings.rubble.smallest or 0.0, max(areas))
    dust = {index for index, area in enumerate(areas) if area < smallest}
    if too_many := surplus(areas, breakable.pixel) - dust:
        dust |= too_many
        count = len(areas) - len(dust)
        warn(f"a burst of this picture has at most {count:,} pieces; the smaller ones become dust")
    for index in sorted(dust):
        actors[index].release()
    return [piece for index, piece in enumerate(figures) if index not in dust]


class Burster:
    """Makes the entities of a burst."""

    def __init__(self, app: App, destructibles: DestructibleIndex) -> None:
        self._app, self._physics, self._index = app, app.service(Physics), destructibles
        self._shattered: weakref.WeakKeyDictionary[Asset, Plain] = weakref.WeakKeyDictionary()

    def burst(self, sprite: Sprite, at: Vec2, speed: float, own: Destructible) -> int:
        """Raises `SceneError`, and then nothing has changed."""
        app, index = self._app, self._index
        own.material, own.destroyed, own.integrity = own.material or "wood", True, 0.0
        own.built = asset = self._asset(sprite, own)
        for name in asset.materials:
            self._physics.material(name or own.material)  # refuses an unknown one
        family = load_family(asset, self._state_of(asset), index.registry)
        breakable = index.breakable(0, family, own)
        figures = _without_dust(breakable)
        batch = self._components(breakable, figures, sprite, at, speed)
        batch[0].append(own)
        index.incoming = breakable, [each[3] for each in batch]
        with app.batch():
            pieces = app.spawn_built(batch, own.rubble.tags or ())
            bonds = np.arange(len(family.bonds))
            if len(bonds):
                index.dust.along_bonds(breakable, bonds, pieces[0])
            energy = float(np.minimum(breakable.bond_energies(bonds), 1e18).sum())
            app.emit(
                SplitEvent(
                    pieces[0], pieces[0], tuple(pieces), at, own.material, Cause.SHATTER, energy
                )
            )
            app.emit(DestroyedEvent(pieces[0], at, own.material, Cause.SHATTER))
        return pieces[0]

    def _asset(self, sprite: Sprite, own: Destructible) -> Asset:
        if own.pattern is Pattern.IMPACT:  # which cracks from a blow, as if on its middle
            own.pattern = Pattern.RADIAL
        app = self._app
        picture: Any = _Picture(sprite, app.root, app.settings)
        try:
            return self._index.assets.build(picture, own, self._physics.is_y_up(app.settings))[0]
        except (FractureError, GeometryError) as error:
            raise SceneError(str(error)) from None

    def _state_of(self, asset: Asset) -> Plain:
        """Of a family that has no bond left."""
        if asset not in self._shattered:
            family = Family(asset)
            for joint in family.joints:
                joint.release()
            family.damage_bonds(np.arange(len(family.bonds)), np.inf)
            family.separate()
            family.process()
            self._shattered[asset] = save_family(family)
            family.release()
        return self._shattered[asset]

    def _components(
        self, breakable: Breakable, figures: list[Figures], sprite: Sprite, at: Vec2, speed: float
    ) -> list[list[Any]]:
        app, rubble, batch = self._app, breakable.settings.rubble, []
        body = vars(Body(categories=1 << BURST_LAYER, mask=ALL_LAYERS ^ 1 << BURST_LAYER))
        body |= rubble.body_fields | {"filled_in": ("friction", "elasticity")}
        centers = [complex(*own.center) for own in figures]
        motions = kicks(
            app, centers, [own.weight for own in figures], [own.gyration for own in figures], speed
        )
        tick, expires, names = app.tick, rubble.expiry(app), breakable.material_names
        kinds = breakable.family.chunks.material.tolist()
        for actor, own, (kick, spin) in zip(breakable.family.actors, figures, motions, strict=True):
            material = breakable.materials[kind := kinds[actor.chunks[0]]]
            fields = body | {
                "material": names[kind],
                "friction": material.friction,
                "elasticity": material.elasticity,
                "mass": min(max(own.weight, LIGHTEST), HEAVIEST),
                "velocity": Vec2(kick.real, kick.imag),
                "angular_velocity": math.degrees(spin),
            }
            batch.append(
                [
                    made(Transform, {"position": at + own.center, "angle": 0.0}),
                    made(Body, fields),
                    Collider(dict(own.parts or {}), own.area, Vec2(), own.gyration),
                    Piece(0, actor.index, own.center, own.weight, tick, expires),
                    made(Sprite, dict(vars(sprite))),
                ]
            )
        return batch
