"""Things that many tests put into a world."""

import pymunk
import shapely


def ground(engine, top=500, **body):
    return engine.spawn(
        name="ground",
        transform={"position": (0, top + 50)},
        shape={"box": (20_000, 100)},
        body={"type": "static", "friction": 0.9, **body},
    )


def ball(engine, at, velocity=(0, 0), mass=8, radius=6, **more):
    return engine.spawn(
        transform={"position": at},
        shape={"circle": radius},
        body={"mass": mass, "velocity": velocity},
        **more,
    )


def block(engine, at, size=(48, 48), name=None, body=None, **destructible):
    return engine.spawn(
        name=name,
        transform={"position": at},
        shape={"box": size},
        body=body or {},
        destructible=destructible,
    )


def heard(engine, event_type, **filters):
    events = []
    engine.on(event_type, events.append, **filters)
    return events


def hashes(engine, ticks):
    found = []
    for _ in range(ticks):
        engine.step()
        found.append(engine.state_hash())
    return found


def outline(engine, entity):
    """What it collides with, in the world."""
    body = engine.physics.body(entity)
    parts = [[body.local_to_world(v) for v in shape.get_vertices()] for shape in body.shapes]
    return shapely.union_all([shapely.Polygon(part) for part in parts])


def moving_bodies(engine):
    return [body for body in engine.physics.space.bodies if body.body_type == pymunk.Body.DYNAMIC]


def totals(engine):
    """Mass, momentum, and angular momentum about the origin."""
    rows = [
        (
            b.mass,
            *(b.velocity * b.mass),
            b.moment * b.angular_velocity
            + b.mass * b.local_to_world(b.center_of_gravity).cross(b.velocity),
        )
        for b in moving_bodies(engine)
    ]
    return [sum(column) for column in zip(*rows, strict=True)]


def energy(engine):
    return sum(body.kinetic_energy for body in moving_bodies(engine)) / 2
