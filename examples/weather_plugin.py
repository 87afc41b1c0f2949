"""A plugin: gusts of wind that push kites. Click to make one blow.

It saves, rewinds, mirrors and replays with no code for any of that.
"""

from dataclasses import dataclass

import pygame

from shardkit import Body, Engine, Renderer, Transform, Vec2, param, state
from shardkit.extend import recorded


@dataclass
class Sail:
    """Catches the wind."""

    area: float = param(1.0, "Multiplies the wind's push.", min=0)
    pushed: float = state(0.0, "For how long the wind has pushed it.", unit="s")


@dataclass
class Wind:
    """The world's wind."""

    velocity: Vec2 = param(Vec2(), unit="px/s", min=-1e4, max=1e4)
    fading: float = param(0.5, "The share of it that a second takes away.", min=0, max=1)
    gusts: int = state(0, "So far.")


@dataclass(frozen=True)
class GustEvent:
    """A gust has begun."""

    velocity: Vec2


class Weather:
    """What a game calls. It keeps no state itself: that is all in the repository."""

    def __init__(self, app):
        self._app = app

    @recorded
    def gust(self, velocity) -> None:
        """Makes the wind blow about this fast. Raises `SceneError` for a bad velocity."""
        self._app.set("wind.velocity", velocity)  # which checks it, before anything has changed
        wind = self._app.repository("wind", Wind)
        wind.velocity *= self._app.random("weather").uniform(0.8, 1.0)
        wind.gusts += 1
        self._app.emit(GustEvent(wind.velocity))


def blow(app, dt):
    wind = app.repository("wind", Wind)
    wind.velocity *= (1 - wind.fading) ** dt
    for _, sail, body in app.query(Sail, Body) if wind.velocity.length > 1 else ():
        body.apply_force((wind.velocity - body.velocity) * sail.area)
        sail.pushed += dt


def weather_plugin(app):
    def draw_streamers(surface, camera):
        tail = app.repository("wind", Wind).velocity * 0.1
        for _, _, transform in app.query(Sail, Transform):
            start = camera.to_screen(transform.world_position)
            end = camera.to_screen(transform.world_position + tail)
            pygame.draw.line(surface, "gold", start, end, 3)

    app.register_component("sail", Sail, implies=(Body,))
    app.add_migration(Sail, 2, rename={"size": "area"})  # the first version called it `size`
    app.add_world_repository("wind", Wind)
    app.register_event("gust", GustEvent)
    app.provide(Weather(app))
    app.add_system(blow)
    app.service(Renderer).add_painter(draw_streamers, layer=1)


def main():
    screen, clock = pygame.display.set_mode((800, 450)), pygame.time.Clock()
    engine = Engine(plugins=[weather_plugin])
    for x in range(200, 700, 100):
        engine.spawn(
            transform={"position": [x, 300]},
            shape={"box": [30, 30]},
            sail={"area": x / 100},
            joint={"type": "slide", "at": [x, 150]},
        )
    while not pygame.event.get(pygame.QUIT):
        for event in pygame.event.get():
            if event.type == pygame.MOUSEBUTTONDOWN:
                engine.service(Weather).gust((Vec2(*event.pos) - (400, 225)) * 3)
        engine.update(clock.tick(60) / 1000)
        screen.fill("skyblue4")
        engine.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
