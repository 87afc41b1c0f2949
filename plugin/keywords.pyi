# Generated from the field declarations by tools/make_keywords.py. Do not edit it.
# ruff: noqa
# fmt: off
from collections.abc import Collection, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, ClassVar, Literal, Protocol, Required, TypeAlias, TypedDict, TypeVar

import pygame

from shardkit.ecs import App
from shardkit.psr import Point
from shardkit.systems.images.pixels import Image
from shardkit.ecs.scene.repeat import Repeat
from shardkit.ecs.tick.schedule import Phase
from shardkit.ecs.world.transform import Transform
from shardkit.engine.rules.rule import Blast
from shardkit.engine.rules.rule import Rule
from shardkit.engine.rules.rule import Rules
from shardkit.engine.rules.rule import Spawn
from shardkit.engine.tiled.map_properties import MapProperties
from shardkit.systems.animation.clips import Clip
from shardkit.systems.animation.clips import Frame
from shardkit.systems.animation.component import Animation
from shardkit.systems.control.combat.drop import Drop
from shardkit.systems.control.combat.explosive import Explosive
from shardkit.systems.control.combat.projectile import Projectile
from shardkit.systems.control.goals.timer import Lifetime
from shardkit.systems.control.movement.mover import Mover
from shardkit.systems.destruction.model.destructible import Destructible
from shardkit.systems.destruction.model.destructible import MaterialMap
from shardkit.systems.destruction.model.destructible import Rubble
from shardkit.systems.destruction.model.tile_grid import Tile
from shardkit.systems.destruction.model.tile_grid import TileGrid
from shardkit.systems.force_zones.zone import ForceZone
from shardkit.systems.fracture.recipe import Area
from shardkit.systems.fracture.recipe import Pattern
from shardkit.systems.fracture.recipe import Region
from shardkit.systems.fracture.recipe import Side
from shardkit.systems.images.sprite import Sprite
from shardkit.systems.particles.emitter import Emitter
from shardkit.systems.particles.forces import Attractor
from shardkit.systems.particles.forces import Directional
from shardkit.systems.particles.forces import Drag
from shardkit.systems.particles.forces import Turbulence
from shardkit.systems.particles.forces import Vortex
from shardkit.systems.particles.system import ParticleSystem
from shardkit.systems.physics.components.body import Body
from shardkit.systems.physics.components.body import BodyType
from shardkit.systems.physics.components.body import Follower
from shardkit.systems.physics.components.joint import Joint
from shardkit.systems.physics.components.joint import JointType
from shardkit.systems.physics.components.shape import Shape
from shardkit.systems.render.components import AnimatedTiles
from shardkit.systems.render.components import Background
from shardkit.systems.render.components import Bar
from shardkit.systems.render.components import Parallax
from shardkit.systems.render.components import SceneCamera
from shardkit.systems.render.components import Sights
from shardkit.systems.render.components import Text
from shardkit.systems.water.component import Water

_T = TypeVar("_T")
OneOrMore: TypeAlias = _T | Collection[_T]
ColorLike: TypeAlias = str | Sequence[int] | pygame.Color
ImageLike: TypeAlias = Image | PathLike[str]
_AllExcept = TypedDict("_AllExcept", {"except": OneOrMore[int]})
LayersLike: TypeAlias = OneOrMore[int] | _AllExcept
_Source = TypedDict("_Source", {"from": OneOrMore[str]})
class Link(_Source, total=False):
    scale: float | Point
    offset: float | Point
class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, Any]]

PhaseLike: TypeAlias = Phase | Literal['input', 'controllers', 'actuators', 'physics', 'damage', 'fracture', 'bodies', 'particles', 'listeners']
class RepeatFields(TypedDict, total=False):
    count: OneOrMore[int]
    step: Point
    stagger: float | Link
    taper: int | Link
    without: OneOrMore[int] | Link
class TransformFields(TypedDict, total=False):
    position: Point | Link
    angle: float | Link
class SpriteFields(TypedDict, total=False):
    image: ImageLike | None | Link
    color: ColorLike | None | Link
    scale: float | Point | Link
    flip_x: bool | Link
    flip_y: bool | Link
    color_key: ColorLike | None | Link
    region: Sequence[int] | None | Link
    tint: ColorLike | None | Link
    tile: bool | Link
    layer: int | Link
    visible: bool | Link
    pixel_art: bool | Link
class ShapeFields(TypedDict, total=False):
    box: Point | None | Link
    circle: float | None | Link
    capsule: Point | None | Link
    polygon: Collection[Point] | None | Link
    holes: Collection[Collection[Point]] | Link
    tolerance: float | Link
BodyTypeLike: TypeAlias = BodyType | Literal['dynamic', 'static', 'kinematic']
class BodyFields(TypedDict, total=False):
    type: BodyTypeLike | Link
    material: str | None | Link
    mass: float | None | Link
    velocity: Point | Link
    angular_velocity: float | Link
    friction: float | None | Link
    elasticity: float | None | Link
    fixed_rotation: bool | Link
    sensor: bool | Link
    collision_type: int | Link
    group: int | Literal['own'] | Link
    categories: LayersLike | Link
    mask: LayersLike | Link
    one_way: bool | Link
    gravity_scale: float | Link
    drag: float | Link
JointTypeLike: TypeAlias = JointType | Literal['pivot', 'pin', 'slide', 'spring', 'weld', 'wheel']
class JointFields(TypedDict, total=False):
    type: JointTypeLike | Link
    a: int | str | None | Link
    b: int | str | None | Link
    at: Point | None | Link
    b_at: Point | None | Link
    length: float | None | Link
    min_length: float | Link
    stiffness: float | Link
    damping: float | Link
    limits: Point | None | Link
    motor_speed: float | Link
    motor_torque: float | Link
    break_force: float | Link
    collide: bool | None | Link
    break_torque: float | Link
    axis: float | Link
    travel: float | Link
class FollowerFields(TypedDict, total=False):
    solid: bool | Link
class EmitterFields(TypedDict, total=False):
    system: int | str | None | Link
    shape: Literal['point', 'disc', 'line', 'box', 'polygon'] | Link
    radius: float | Link
    size: Point | Link
    points: Collection[Point] | Link
    rate: float | None | Link
    burst: int | Link
    burst_every: float | None | Link
    velocity: Point | Link
    velocity_spread: Point | Link
    enabled: bool | Link
    seed: int | None | Link
class ParticleSystemFields(TypedDict, total=False):
    lifetime: float | Link
    lifetime_spread: float | Link
    colors: OneOrMore[ColorLike] | Link
    color_spread: float | Link
    alphas: OneOrMore[float] | Link
    sizes: OneOrMore[float] | Link
    size_spread: float | Link
    draw: Literal['points', 'streaks', 'discs', 'puffs', 'squares', 'sprites'] | Link
    image: ImageLike | None | Link
    additive: bool | Link
    layer: int | Link
    gravity: float | Link
    forces: OneOrMore[int | str | None] | Link
    cap: int | Link
    pick_color: bool | Link
    lands: bool | Link
class DirectionalFields(TypedDict, total=False):
    acceleration: Point | Link
class DragFields(TypedDict, total=False):
    rate: float | Link
class AttractorFields(TypedDict, total=False):
    strength: float | Link
    radius: float | Link
class VortexFields(TypedDict, total=False):
    strength: float | Link
    radius: float | Link
class TurbulenceFields(TypedDict, total=False):
    strength: float | Link
    scale: float | Link
    rate: float | Link
PatternLike: TypeAlias = Pattern | Literal['voronoi', 'radial', 'bricks', 'grid', 'slices', 'splinters', 'cutout', 'impact']
SideLike: TypeAlias = Side | Literal['bottom', 'top', 'left', 'right']
class AreaFields(TypedDict, total=False):
    box: Point | None
    circle: float | None
    polygon: Collection[Point] | None
    at: Point
class RegionFields(TypedDict, total=False):
    box: Point | None
    circle: float | None
    polygon: Collection[Point] | None
    at: Point
    material: str | None
    joint: Literal['pivot', 'weld', 'spring'] | None
    joint_at: Point | None
class RubbleFields(TypedDict, total=False):
    lifetime: float | None | Link
    fade: float | Link
    smallest: float | None | Link
    categories: LayersLike | None | Link
    mask: LayersLike | None | Link
    stress: bool | Link
    drag: float | Link
    collision_type: int | None | Link
    tags: OneOrMore[str] | None | Link
    shards: float | None | Link
class MaterialMapFields(TypedDict, total=False):
    image: ImageLike
    colors: Mapping[str, ColorLike] | Link
    empty: ColorLike | None | Link
class DestructibleFields(TypedDict, total=False):
    pattern: PatternLike | Link
    chunks: int | Link
    levels: OneOrMore[int] | Link
    seed: int | Link
    anchor: OneOrMore[SideLike | AreaFields | Area] | Link
    regions: OneOrMore[RegionFields | Region] | Link
    sites: Collection[Point] | Link
    clusters: int | Link
    center: Point | None | Link
    angle: float | None | Link
    jitter: float | Link
    material: str | None | Link
    labels: ImageLike | None | Link
    asset: str | PathLike[str] | None | Link
    threshold: float | None | Link
    strength: float | Link
    break_speed: float | None | Link
    damaged_by: OneOrMore[str] | None | Link
    islands: Literal['drop', 'stay', 'crumble'] | Link
    stress: bool | Link
    holds: float | None | Link
    destroyed_at: float | Link
    rubble: RubbleFields | Rubble | Link
    material_map: MaterialMapFields | MaterialMap | None | Link
    back_wall: float | None | Link
    anchor_to: Literal['matter', 'world'] | Link
class TileGridFields(TypedDict, total=False):
    cells: Collection[Any] | Link
    collapse: bool | Link
class TileFields(TypedDict, total=False):
    map: int | str | None | Link
    column: int | Link
    row: int | Link
    value: str | int | Link
class ExplosiveFields(TypedDict, total=False):
    radius: float | Link
    damage: float | Link
    impulse: float | Link
    carve: float | Link
    shielded: bool | Link
    on: OneOrMore[Literal['contact', 'broken', 'blast', 'fire']] | None | Link
    fuse: float | None | Link
    shooter: int | str | None | Link
    grace: float | Link
    power: float | None | Link
    scorch: float | Link
    fill: float | Link
    material: str | None | Link
    into: int | str | None | Link
    ignite: float | Link
class DropFields(TypedDict, total=False):
    prefab: str
    count: int | Link
    chance: float | Link
    speed: float | Link
class ProjectileFields(TypedDict, total=False):
    harm: float | Link
    energy: float | Link
    carve: float | Link
    shooter: int | str | None | Link
class LifetimeFields(TypedDict, total=False):
    seconds: float | Link
class MoverFields(TypedDict, total=False):
    path: Collection[Point] | Link
    speed: float | Link
    wait: float | Link
    then: Literal['back', 'loop', 'stop'] | Link
    running: bool | Link
class SceneCameraFields(TypedDict, total=False):
    size: Point | None | Link
    zoom: float | Link
    lag: float | Link
    lead: Point | Link
    limits: Sequence[float] | pygame.Rect | None | Link
    enabled: bool | Link
class ParallaxFields(TypedDict, total=False):
    factor: Point | Link
    origin: Point | Link
class SightsFields(TypedDict, total=False):
    seconds: float | Link
    color: ColorLike | Link
    visible: bool | Link
class BackgroundFields(TypedDict, total=False):
    color: ColorLike | Link
class TextFields(TypedDict, total=False):
    anchor: Literal['topleft', 'top', 'topright', 'left', 'center', 'right', 'bottomleft', 'bottom', 'bottomright'] | None | Link
    offset: Point | Link
    color: ColorLike | Link
    layer: int | Link
    visible: bool | Link
    words: str | Link
    value: float | str | None | Link
    decimals: int | Link
    size: float | Link
    outline: ColorLike | None | Link
    align: Literal['topleft', 'top', 'topright', 'left', 'center', 'right', 'bottomleft', 'bottom', 'bottomright'] | Link
    font: str | PathLike[str] | None | Link
class BarFields(TypedDict, total=False):
    anchor: Literal['topleft', 'top', 'topright', 'left', 'center', 'right', 'bottomleft', 'bottom', 'bottomright'] | None | Link
    offset: Point | Link
    color: ColorLike | Link
    layer: int | Link
    visible: bool | Link
    value: float | Link
    maximum: float | Link
    size: Point | Link
    back_color: ColorLike | Link
class FrameFields(TypedDict, total=False):
    number: int
    seconds: float | None
    region: Sequence[int] | None
    image: ImageLike | None
class ClipFields(TypedDict, total=False):
    frames: OneOrMore[FrameFields | Frame | int]
    rate: float
    loop: bool
class AnimatedTilesFields(TypedDict, total=False):
    clips: OneOrMore[ClipFields | Clip | OneOrMore[FrameFields | Frame | int]] | Link
    cells: Collection[Any] | Link
class AnimationFields(TypedDict, total=False):
    size: Sequence[int] | None | Link
    clips: Mapping[str, ClipFields | Clip | OneOrMore[FrameFields | Frame | int]] | Link
    clip: str | None | Link
    choice: int | None | Link
    speed: float | Link
    sheet: str | PathLike[str] | None | Link
    margin: int | Link
    spacing: int | Link
class ForceZoneFields(TypedDict, total=False):
    tag: str | None | Link
    gravity: bool | Link
    enabled: bool | Link
class WaterFields(TypedDict, total=False):
    density: float | Link
    flows: bool | Link
    inflow: float | Link
    color: ColorLike | Link
    layer: int | Link
class SpawnFields(TypedDict, total=False):
    prefab: Required[str]
    count: int
    offset: Point
    speed: float
class BlastFields(TypedDict, total=False):
    radius: float
    damage: float
    impulse: float
class RuleFields(TypedDict, total=False):
    when: Required[Literal['start', 'touched', 'parted', 'hit', 'split', 'destroyed', 'unmounted', 'died', 'gone', 'won', 'lost', 'settled', 'ignited'] | str]
    by: str | None
    only_if: str | None
    unless: str | None
    once: bool
    after: float
    respawn: str | None
    set: Mapping[str, Any]
    add: Mapping[str, Any]
    hurt: float
    spawn: SpawnFields | Spawn | str | None
    explode: BlastFields | Blast | float | None
    ignite: float
    douse: float
    shatter: str | None
    sound: str | PathLike[str] | None
    shake: float
    despawn: str | None
    restart: bool
    level: str | PathLike[str] | None
class RulesFields(TypedDict, total=False):
    items: OneOrMore[RuleFields | Rule] | Link
class MapPropertiesFields(TypedDict, total=False):
    values: Mapping[str, str] | Link
class RepeatKeys(RepeatFields, total=False):
    join: JointFields | None
    copies: Mapping[Any, Mapping[str, Any]]
class BurstFields(TypedDict, total=False):
    pattern: PatternLike
    chunks: int
    levels: OneOrMore[int]
    seed: int
    anchor: OneOrMore[SideLike | AreaFields | Area]
    regions: OneOrMore[RegionFields | Region]
    sites: Collection[Point]
    clusters: int
    angle: float | None
    jitter: float
    material: str | None
    labels: ImageLike | None
    asset: str | PathLike[str] | None
    threshold: float | None
    strength: float
    break_speed: float | None
    damaged_by: OneOrMore[str] | None
    islands: Literal['drop', 'stay', 'crumble']
    stress: bool
    holds: float | None
    destroyed_at: float
    rubble: RubbleFields | Rubble
    material_map: MaterialMapFields | MaterialMap | None
    back_wall: float | None
    anchor_to: Literal['matter', 'world']
class TypedApp(App):
    def spawn(self, prefab: str | list[str] | None = None, name: str | None = None, *,
        parent: int | None = ...,
        tags: Iterable[str] | None = ...,
        remove: OneOrMore[str] | None = ...,
        repeat: RepeatKeys = ...,
        children: Mapping[str, Any] | None = ...,
        subsystems: Mapping[str, Any] | None = ...,
        repositories: Mapping[str, Any] | None = ...,
        transform: TransformFields | Transform | None = ...,
        sprite: SpriteFields | Sprite | None = ...,
        shape: ShapeFields | Shape | None = ...,
        body: BodyFields | Body | None = ...,
        joint: JointFields | Joint | None = ...,
        follower: FollowerFields | Follower | None | _Dataclass = ...,
        emitter: EmitterFields | Emitter | None | _Dataclass = ...,
        particles: ParticleSystemFields | ParticleSystem | None | _Dataclass = ...,
        directional: DirectionalFields | Directional | None | _Dataclass = ...,
        drag: DragFields | Drag | None | _Dataclass = ...,
        attractor: AttractorFields | Attractor | None | _Dataclass = ...,
        vortex: VortexFields | Vortex | None | _Dataclass = ...,
        turbulence: TurbulenceFields | Turbulence | None | _Dataclass = ...,
        destructible: DestructibleFields | Destructible | None = ...,
        tile_grid: TileGridFields | TileGrid | None | _Dataclass = ...,
        tile: TileFields | Tile | None | _Dataclass = ...,
        explosive: ExplosiveFields | Explosive | None | _Dataclass = ...,
        drop: DropFields | Drop | None | _Dataclass = ...,
        projectile: ProjectileFields | Projectile | None | _Dataclass = ...,
        lifetime: LifetimeFields | Lifetime | float | None | _Dataclass = ...,
        mover: MoverFields | Mover | None | _Dataclass = ...,
        camera: SceneCameraFields | SceneCamera | None | _Dataclass = ...,
        parallax: ParallaxFields | Parallax | Point | None | _Dataclass = ...,
        sights: SightsFields | Sights | None | _Dataclass = ...,
        background: BackgroundFields | Background | ColorLike | None | _Dataclass = ...,
        text: TextFields | Text | str | None | _Dataclass = ...,
        bar: BarFields | Bar | None | _Dataclass = ...,
        animated_tiles: AnimatedTilesFields | AnimatedTiles | None | _Dataclass = ...,
        animation: AnimationFields | Animation | None | _Dataclass = ...,
        force_zone: ForceZoneFields | ForceZone | None | _Dataclass = ...,
        water: WaterFields | Water | None | _Dataclass = ...,
        rules: RulesFields | Rules | OneOrMore[RuleFields | Rule] | None | _Dataclass = ...,
        map_properties: MapPropertiesFields | MapProperties | None = ...,
        **components: Any) -> int:
        """Makes an entity, from one or more prefabs if given, and returns its id.

        Each other keyword names a component. Its value is written as in a scene file, or is a
        component object. `tags`, `children`, `subsystems`, `repositories`, `remove` and `repeat`
        also work as in a scene file. Raises `SceneError` for any mistake, and then nothing has
        changed.
        """
    def follow(self, sprite_or_rect: Any, *, solid: bool = False,
        prefab: str | list[str] | None = ...,
        name: str | None = ...,
        parent: int | None = ...,
        tags: Iterable[str] | None = ...,
        remove: OneOrMore[str] | None = ...,
        repeat: RepeatKeys = ...,
        children: Mapping[str, Any] | None = ...,
        subsystems: Mapping[str, Any] | None = ...,
        repositories: Mapping[str, Any] | None = ...,
        transform: TransformFields | Transform | None = ...,
        sprite: SpriteFields | Sprite | None = ...,
        shape: ShapeFields | Shape | None = ...,
        body: BodyFields | Body | None = ...,
        joint: JointFields | Joint | None = ...,
        follower: FollowerFields | Follower | None | _Dataclass = ...,
        emitter: EmitterFields | Emitter | None | _Dataclass = ...,
        particles: ParticleSystemFields | ParticleSystem | None | _Dataclass = ...,
        directional: DirectionalFields | Directional | None | _Dataclass = ...,
        drag: DragFields | Drag | None | _Dataclass = ...,
        attractor: AttractorFields | Attractor | None | _Dataclass = ...,
        vortex: VortexFields | Vortex | None | _Dataclass = ...,
        turbulence: TurbulenceFields | Turbulence | None | _Dataclass = ...,
        destructible: DestructibleFields | Destructible | None = ...,
        tile_grid: TileGridFields | TileGrid | None | _Dataclass = ...,
        tile: TileFields | Tile | None | _Dataclass = ...,
        explosive: ExplosiveFields | Explosive | None | _Dataclass = ...,
        drop: DropFields | Drop | None | _Dataclass = ...,
        projectile: ProjectileFields | Projectile | None | _Dataclass = ...,
        lifetime: LifetimeFields | Lifetime | float | None | _Dataclass = ...,
        mover: MoverFields | Mover | None | _Dataclass = ...,
        camera: SceneCameraFields | SceneCamera | None | _Dataclass = ...,
        parallax: ParallaxFields | Parallax | Point | None | _Dataclass = ...,
        sights: SightsFields | Sights | None | _Dataclass = ...,
        background: BackgroundFields | Background | ColorLike | None | _Dataclass = ...,
        text: TextFields | Text | str | None | _Dataclass = ...,
        bar: BarFields | Bar | None | _Dataclass = ...,
        animated_tiles: AnimatedTilesFields | AnimatedTiles | None | _Dataclass = ...,
        animation: AnimationFields | Animation | None | _Dataclass = ...,
        force_zone: ForceZoneFields | ForceZone | None | _Dataclass = ...,
        water: WaterFields | Water | None | _Dataclass = ...,
        rules: RulesFields | Rules | OneOrMore[RuleFields | Rule] | None | _Dataclass = ...,
        map_properties: MapPropertiesFields | MapProperties | None = ...,
        **components: Any) -> int:
        """Makes an unseen entity that moves with your Sprite or Rect, and returns it.

        The entity pushes rubble and sets off triggers, and goes when its Sprite is killed. With
        `solid`, it stops other Rects in `move_rect`. `keys` are those of `spawn`. With
        `destructible` among them it can break, and the pieces show the Sprite's `image` of that
        moment. Raises `SceneError` if an argument is wrong.
        """
    def add_walls(self, rects: Iterable[Any], *,
        prefab: str | list[str] | None = ...,
        name: str | None = ...,
        parent: int | None = ...,
        tags: Iterable[str] | None = ...,
        remove: OneOrMore[str] | None = ...,
        repeat: RepeatKeys = ...,
        children: Mapping[str, Any] | None = ...,
        subsystems: Mapping[str, Any] | None = ...,
        repositories: Mapping[str, Any] | None = ...,
        transform: TransformFields | Transform | None = ...,
        sprite: SpriteFields | Sprite | None = ...,
        shape: ShapeFields | Shape | None = ...,
        body: BodyFields | Body | None = ...,
        joint: JointFields | Joint | None = ...,
        follower: FollowerFields | Follower | None | _Dataclass = ...,
        emitter: EmitterFields | Emitter | None | _Dataclass = ...,
        particles: ParticleSystemFields | ParticleSystem | None | _Dataclass = ...,
        directional: DirectionalFields | Directional | None | _Dataclass = ...,
        drag: DragFields | Drag | None | _Dataclass = ...,
        attractor: AttractorFields | Attractor | None | _Dataclass = ...,
        vortex: VortexFields | Vortex | None | _Dataclass = ...,
        turbulence: TurbulenceFields | Turbulence | None | _Dataclass = ...,
        destructible: DestructibleFields | Destructible | None = ...,
        tile_grid: TileGridFields | TileGrid | None | _Dataclass = ...,
        tile: TileFields | Tile | None | _Dataclass = ...,
        explosive: ExplosiveFields | Explosive | None | _Dataclass = ...,
        drop: DropFields | Drop | None | _Dataclass = ...,
        projectile: ProjectileFields | Projectile | None | _Dataclass = ...,
        lifetime: LifetimeFields | Lifetime | float | None | _Dataclass = ...,
        mover: MoverFields | Mover | None | _Dataclass = ...,
        camera: SceneCameraFields | SceneCamera | None | _Dataclass = ...,
        parallax: ParallaxFields | Parallax | Point | None | _Dataclass = ...,
        sights: SightsFields | Sights | None | _Dataclass = ...,
        background: BackgroundFields | Background | ColorLike | None | _Dataclass = ...,
        text: TextFields | Text | str | None | _Dataclass = ...,
        bar: BarFields | Bar | None | _Dataclass = ...,
        animated_tiles: AnimatedTilesFields | AnimatedTiles | None | _Dataclass = ...,
        animation: AnimationFields | Animation | None | _Dataclass = ...,
        force_zone: ForceZoneFields | ForceZone | None | _Dataclass = ...,
        water: WaterFields | Water | None | _Dataclass = ...,
        rules: RulesFields | Rules | OneOrMore[RuleFields | Rule] | None | _Dataclass = ...,
        map_properties: MapPropertiesFields | MapProperties | None = ...,
        **components: Any) -> int:
        """Makes one unseen static entity out of all your Rects or Sprites, and returns it.

        The walls are merged, so that nothing snags where they meet. `keys` are those of
        `spawn`, such as `body` and `tags`. Raises `SceneError` if a wall or a key is wrong.
        """
