"""Things that many tests put into a world."""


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
