"""Draws the manual's pictures: `python -m docs.make_pictures [FOLDER]`, from the root."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

import pygame
from pygame import Surface

import shardkit as sk
from shardkit.demo import WINDOW_SIZE, draw_backdrop
from shardkit.demo.levels import scene_of
from shardkit.editor.editor import Editor
from shardkit.systems.fracture import box, build_asset

DOCS = Path(__file__).parent
SKY, NIGHT, INK, CAPTION = "#d3e4f2", "#141824", "#2a3142", 26
ALIEN = """
..#.....#..
...#...#...
..#######..
.##o###o##.
###########
#.#+++++#.#
#.#.....#.#
...##.##...
"""


def shot(
    engine: sk.Engine,
    size: tuple[int, int],
    camera: Any = None,
    back: str = SKY,
    overlays: str = "",
) -> Surface:
    surface = Surface(size)
    surface.fill(back)
    engine.draw(surface, camera, overlays=overlays.split())
    return surface


def label(surface: Surface, text: str, center: tuple[int, int], color: str = INK) -> None:
    words = pygame.font.Font(None, 21).render(text, True, color)
    surface.blit(words, words.get_rect(center=center))


def row(panels: dict[str, Surface]) -> Surface:
    """The panels side by side, each over its caption."""
    width = sum(panel.get_width() + 2 for panel in panels.values()) - 2
    height = max(panel.get_height() for panel in panels.values())
    surface, x = Surface((width, height + CAPTION)), 0
    surface.fill(INK)
    for caption, panel in panels.items():
        place = surface.blit(panel, (x, 0))
        label(surface, caption, (place.centerx, height + CAPTION // 2), "white")
        x = place.right + 2
    return surface


def put(engine: sk.Engine, at: tuple[float, float], size: tuple[int, int], **rest: Any) -> int:
    return engine.spawn(transform={"position": at}, shape={"box": size}, **rest)


def with_floor(y: int) -> sk.Engine:
    engine = sk.Engine()
    put(engine, (400, y + 40), (2000, 80), body={"type": "static"}, sprite={"color": "#66707f"})
    return engine


def example(page: str, name: str) -> sk.Engine:
    """The scene that a page of the manual lists under that file name."""
    text = (DOCS / page).read_text("utf-8")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(re.findall(rf"(?s)# {name}\n(.*?)```", text)[0], "utf-8")
        return sk.Engine.from_file(path)


def destruction() -> Surface:
    hit, blast, cut = with_floor(240), with_floor(240), with_floor(240)
    glass = {"material": "glass", "pattern": "impact", "chunks": 90, "anchor": "bottom"}
    put(hit, (132, 145), (170, 190), destructible=glass, sprite={"color": "#5fa8d3"})
    hit.destruction.hit((118, 120), energy=110_000)
    hit.step(14)
    stone = {"material": "stone", "pattern": "bricks", "chunks": 110, "anchor": "bottom"}
    put(blast, (100, 150), (130, 180), destructible=stone)
    blast.destruction.explode((130, 95), radius=70, impulse=420)
    blast.step(9)
    wood = {"material": "wood", "anchor": "bottom"}
    put(cut, (115, 145), (120, 190), destructible=wood)
    cut.destruction.slice((30, 80), (210, 210))
    cut.step(38)
    panels = {"hit, on glass": hit, "explode, on stone": blast, "slice, through wood": cut}
    return row({caption: shot(engine, (265, 256)) for caption, engine in panels.items()})


def terrain() -> Surface:
    engine = sk.Engine()
    bands = {"top": {"color": "#4c9a3f", "width": 8}, "rim": {"color": "tan", "width": 4}}
    engine.define("materials", {"turf": {"prefab": "dirt", **bands}})
    hill = [(x, 100 + pygame.Vector2(28, 0).rotate(x * 0.9 + 40).x) for x in range(0, 801, 20)]
    land = engine.spawn(
        shape={"polygon": [*hill, (800, 205), (0, 205)]},
        destructible={"material": "turf", "chunks": 80, "anchor": "bottom", "back_wall": 0.6},
    )
    engine.destruction.carve_area(pygame.Rect(-5, 146, 210, 34))
    engine.destruction.carve((215, 155), 36)
    bomb = {"damage": 0, "impulse": 0, "carve": 42, "scorch": 80, "fuse": 0.01}
    put(engine, (395, 125), (4, 4), body={}, explosive=bomb)
    engine.destruction.fill(pygame.Rect(555, 66, 130, 14), land, "metal")
    engine.destruction.fill({"circle": 42, "at": (745, 112)}, land, "stone")
    engine.step(150)
    surface = shot(engine, (800, 205))
    label(surface, "grass on top", (155, 52))
    label(surface, "a scorched crater", (380, 85))
    label(surface, "filled with metal and stone", (670, 42))
    label(surface, "tunnel with rim and back wall", (125, 163), "white")
    return surface


def support() -> Surface:
    engine = sk.Engine()
    dirt = {"material": "dirt", "anchor": "bottom", "chunks": 60}
    land = put(engine, (200, 240), (400, 100), destructible=dirt)
    for middle, size, material in (((90, 135), (36, 110), "stone"), ((90, 62), (80, 36), "wood")):
        put(engine, middle, size, destructible={"material": material, "anchor": "bottom"})
    legend = {
        "S": {"destructible": {"material": "concrete"}},
        "W": {"destructible": {"material": "wood"}},
    }
    house = ["WWWWWWW", " S   S ", " SWWWS ", " S   S ", " S   S ", " S   S "]
    engine.add_tiles(house, 18, legend, (220, 82), collapse=True)
    before = shot(engine, (400, 290))
    for middle, radius in (((105, 195), 42), ((250, 185), 26), ((315, 200), 46)):
        engine.destruction.carve(middle, radius, only=land)
    engine.step(42)
    return row({"as built": before, "undermined": shot(engine, (400, 290))})


def game(name: str) -> sk.Engine:
    """Returns one of the examples, without its instructions."""
    engine = sk.Engine.from_file(DOCS.parent / "examples" / name / "game.yaml")
    for _, text in engine.query(sk.Text):
        text.visible = False
    return engine


def fire() -> Surface:
    engine = game("burning_bridge")
    engine.fire.ignite((600, 366), 30)
    view = sk.Camera((640, 430), zoom=0.55)
    engine.step(210)
    before = shot(engine, (400, 260), view)
    while engine.get("load/transform.position").y < 420:
        engine.step()
    return row({"on fire": before, "giving way": shot(engine, (400, 260), view)})


def water() -> Surface:
    engine = game("dam")
    engine.step(60)
    view = sk.Camera((600, 440), zoom=0.36)
    before = shot(engine, (400, 200), view)
    engine.destruction.explode((470, 400), 150, 1.0, 300)
    engine.step(70)
    return row({"held back": before, "let go": shot(engine, (400, 200), view)})


def forces() -> Surface:
    engine = game("planet")
    for angle in (-55, -47, -39, 60, 70):
        engine.destruction.carve(sk.Vec2(195, 0).rotated(angle), 32)
    engine.step(90)
    return shot(engine, (500, 300), sk.Camera((0, -30), zoom=0.55))


def stress() -> Surface:
    bridge, fall = with_floor(240), with_floor(240)
    for x in (15, 385):
        put(bridge, (x, 190), (30, 140), body={"type": "static", "material": "stone"})
    deck = {"pattern": "bricks", "chunks": 70, "anchor": ["left", "right"], "holds": 40}
    put(bridge, (200, 138), (340, 36), destructible=deck)
    put(bridge, (200, 96), (56, 48), body={"mass": 40, "material": "metal"})
    bridge.step(60)
    loaded = shot(bridge, (399, 256), overlays="stress")
    fall.spawn(
        transform={"position": (20, -60), "angle": 5},
        shape={"box": (30, 600)},
        destructible={"material": "stone", "pattern": "bricks", "chunks": 80, "stress": True},
        sprite={"color": "#b5583c"},
    )
    camera, veil = sk.Camera((310, -62), zoom=0.37), Surface((399, 256))
    veil.fill(SKY)
    veil.set_alpha(110)
    falling = shot(fall, (399, 256), camera)
    for tick in (115, 148, 168):
        fall.step(tick - fall.tick)
        falling.blit(veil, (0, 0))  # fades the earlier moments
        fall.draw(falling, camera)
    return row(
        {
            "a loaded bridge, with the stress overlay": loaded,
            "a chimney breaks as it falls": falling,
        }
    )


def drawing() -> Surface:
    panels = {}
    for material in ("wood", "stone", "concrete", "dirt", "metal", "glass", "ice"):
        engine = sk.Engine()
        put(engine, (56, 64), (88, 100), body={"material": material})
        panels[material] = shot(engine, (112, 128), back="#566278")
    return row(panels)


def particles() -> Surface:
    water = {"draw": "streaks", "colors": ["white", "dodgerblue"], "sizes": 7, "lifetime": 1.3}
    smoke = {"draw": "puffs", "colors": ["gray80", "gray40"], "sizes": [14, 60], "gravity": -0.06}
    stars = {"colors": ["cyan", "magenta"], "gravity": 0, "lifetime": 1.9}
    fountain, chimney, whirl = sk.Engine(), sk.Engine(), sk.Engine()
    jet = {"rate": 700, "velocity": (0, -500), "velocity_spread": (32, 30)}
    fountain.spawn(emitter=jet, particles=water)
    drift = {"rate": 30, "velocity": (0, -45), "velocity_spread": (12, 8)}
    chimney.spawn(emitter=drift, particles={**smoke, "alphas": [0.8, 0], "lifetime": 2})
    whirl.spawn(name="eye", vortex={"strength": 330}, attractor={"strength": 420}, drag={"rate": 4})
    for x in (-85, 85):
        arm = {"shape": "disc", "radius": 9, "rate": 1500, "velocity_spread": (14, 14)}
        whirl.spawn(
            transform={"position": (x, 0)}, emitter=arm, particles={**stars, "forces": ["eye"]}
        )
    panels = {}
    for caption, (engine, center) in {
        "discs": (example("particles.md", "campfire.yaml"), (410, 425)),
        "streaks": (fountain, (0, -80)),
        "puffs": (chimney, (0, -80)),
        "points, in a vortex": (whirl, (0, 0)),
    }.items():
        engine.step(115)
        panels[caption] = shot(engine, (198, 210), sk.Camera(center), NIGHT)
    return row(panels)


def assets() -> Surface:
    panels = {}
    pattern: Any
    for pattern in ("voronoi", "radial", "bricks", "grid", "slices", "splinters"):
        panels[pattern] = surface = Surface((264, 320))
        surface.fill(SKY)
        asset = build_asset(box(224, 280), pattern=pattern, chunks=32)
        for n in range(len(asset.chunks.area)):
            points = [(x + 132, y + 160) for x, y in asset.polygon(n).exterior.coords]
            color = pygame.Color("#f0c987").lerp("#c8733c", n * 0.618 % 1)
            pygame.draw.polygon(surface, color, points)
            pygame.draw.polygon(surface, INK, points, 3)
    return row(
        {name: pygame.transform.smoothscale(big, (132, 160)) for name, big in panels.items()}
    )


def tutorial() -> Surface:
    engine, picture = with_floor(190), Surface((80, 80))
    picture.fill("saddlebrown")
    picture.fill("peru", (8, 8, 64, 64))
    engine.spawn(
        transform={"position": (132, 50), "angle": 29},
        sprite={"image": picture},
        body={"mass": 5, "velocity": (0, 1150)},
        destructible={"material": "wood", "chunks": 14},
    )
    panels = {}
    for caption, ticks in {
        "the crate falls,": 1,
        "breaks as it lands,": 12,
        "and settles": 90,
    }.items():
        engine.step(ticks)
        panels[caption] = shot(engine, (265, 206))
    return row(panels)


def sprites() -> Surface:
    colors = {".": (0, 0, 0, 0), "#": "#6fdc6a", "o": "white", "+": "#ff5d8f"}
    image = Surface((88, 64), pygame.SRCALPHA)
    for y, line in enumerate(ALIEN.split()):
        for x, pixel in enumerate(line):
            image.fill(colors[pixel], (x * 8, y * 8, 8, 8))
    engine = with_floor(190)
    panels = {"your sprite": shot(engine, (198, 206), back=NIGHT)}
    panels["your sprite"].blit(image, image.get_rect(center=(99, 80)))
    engine.burst(image, (99, 80), speed=130, chunks=20)
    for tick in (5, 15, 42):
        engine.step(tick - engine.tick)
        panels[f"{tick / 60:.2f} s after burst"] = shot(engine, (198, 206), back=NIGHT)
    return row(panels)


def shards() -> Surface:
    engine = with_floor(190)
    stone = {"material": "stone", "chunks": 260, "rubble": {"shards": 400, "lifetime": 9}}
    wall = put(engine, (200, 115), (110, 150), destructible=stone)
    engine.destruction.shatter(wall, speed=170)
    panels = {}
    for caption, ticks in {"in flight": 16, "at rest": 150}.items():
        engine.step(ticks)
        panels[caption] = shot(engine, (399, 206))
    return row(panels)


def controls() -> Surface:
    engine = example("controls.md", "runner.yaml")
    camera, veil = sk.Camera((130, 30)), Surface((800, 260))
    veil.fill(SKY)
    veil.set_alpha(40)
    picture = shot(engine, veil.get_size(), camera)
    engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=0, scancode=pygame.KSCAN_D))
    for moment in range(11):
        if moment == 5:
            engine.process_event(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
        engine.step(8)
        picture.blit(veil, (0, 0))  # fades the earlier moments
        engine.draw(picture, camera)
    return picture


def inspector() -> Surface:
    engine = with_floor(400)
    stone = {"material": "stone", "pattern": "bricks", "chunks": 50, "anchor": "bottom"}
    put(engine, (330, 300), (70, 200), name="wall", destructible=stone)
    crate = put(engine, (150, 365), (70, 70), name="crate", body={"mass": 5, "material": "wood"})
    panel = engine.inspector()
    engine.destruction.explode((345, 215), radius=45, impulse=120)
    engine.step(150)
    panel.select(crate)
    return shot(engine, (800, 480))


def editor() -> Surface:
    level = """include: props
entities:
  ground: {prefab: ground, transform: {position: [0, 100]}}
  hill: {prefab: terrain, shape: {polygon: [[-330, 70], [-170, -50], [170, -50], [330, 70]]}}
  keep: {prefab: wall, transform: {position: [-100, -170]}, shape: {box: [90, 240]}}
  wall: {prefab: wall, transform: {position: [45, -105]}, shape: {box: [200, 110]}}
  kegs: {prefab: keg, transform: {position: [20, -178]}, repeat: {count: 3, step: [34, 0]}}
  beam:
    transform: {position: [125, -265]}
    shape: {box: [360, 22]}
    destructible: {material: stone, chunks: 30, anchor: left, stress: true}
"""
    screen = Surface((1100, 560))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "castle.yaml").write_text(level)
        desk = Editor(Path(folder, "castle.yaml"))
        desk.level.selection = [("wall",)]
        for _ in range(150):  # The palette's pictures and the forecast come frame by frame.
            desk.update(1)
            desk.draw(screen)
        desk.close()
    return screen


def scenes() -> Surface:
    engine = example("scenes.md", "stacks.yaml")
    views = {"row": (172, 425), "stack": (469, 425), "rope and nail": (700, 185)}
    return row({name: shot(engine, (265, 230), sk.Camera(at)) for name, at in views.items()})


def demo() -> Surface:
    """Four levels, each with a blow, some ticks later."""
    blasts = {
        "dam": (820, 350, 110),
        "town": (430, 350, 330),
        "planet": (780, 270, 22),
        "tower": (805, 570, 50),
    }
    sheet = Surface((800, 450))
    for number, (level, (x, y, ticks)) in enumerate(blasts.items()):
        screen = Surface(WINDOW_SIZE)
        with sk.Engine.from_file(scene_of(level)) as engine:
            if level == "town":
                engine.fire.ignite((x, y), 30)
            elif level == "planet":
                engine.destruction.carve((x, y), 48, only=engine.entity("planet"))
            else:
                engine.destruction.explode((x, y), 90, impulse=200)
            for _, text in engine.query(sk.Text):
                text.words = ""
            engine.step(ticks + 2)
            draw_backdrop(screen)
            engine.draw(screen)
        place = number % 2 * 400, number // 2 * 225
        sheet.blit(pygame.transform.smoothscale(screen, (400, 225)), place)
    return sheet


PICTURES = [demo, destruction, terrain, support, stress, drawing, particles, assets]
PICTURES += [fire, water, forces, tutorial, sprites, inspector, editor, scenes, shards, controls]


def main(folder: Path = DOCS / "pictures") -> None:
    pygame.font.init()
    folder.mkdir(parents=True, exist_ok=True)
    for picture in PICTURES:
        pygame.image.save(picture(), folder / f"{picture.__name__}.png")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:2]))
