"""An authority and its mirrors, joined by function calls."""

from shardkit import Authority, Mirror, MirrorError, Transform
from shardkit.engine.updates.deltas import delta
from shardkit.psr.plain import imprint


class Party:
    def __init__(self, engine, plugins=()):
        self.engine, self.authority, self._plugins = engine, Authority(engine), plugins
        self.bytes = 0

    def join(self, grants=(), **options):
        mirror = Mirror(plugins=self._plugins, **{"root": self.engine.root} | options)
        self.authority.connect(mirror, grants)
        self.exchange()
        return mirror

    def exchange(self, catch_up=True):
        for mirror, message in self.authority.outgoing():
            self.bytes += len(message)
            mirror.receive(message)
        for mirror in self.authority.peers:
            if catch_up:
                mirror.catch_up()
            for message in mirror.outgoing():
                self.authority.receive(mirror, message)

    def step(self, ticks=1):
        for _ in range(ticks):
            self.engine.step()
            self.exchange()

    def recover(self, mirror):
        """Goes on until the mirror has had a full state. Returns why it refused messages."""
        reasons = set()
        for _ in range(70):
            for message in mirror.outgoing():
                self.authority.receive(mirror, message)
            self.engine.step()
            for _, message in self.authority.outgoing():
                try:
                    mirror.receive(message)
                except MirrorError as error:
                    reasons.add(error.reason)
            if mirror.synced:
                return reasons
        raise AssertionError("it never recovered")

    def next_message(self):
        """For the only mirror, which has not been given it."""
        self.engine.step()
        ((_, message),) = self.authority.outgoing()
        return message


def shared_state(engine):
    """From a snapshot: all that a mirror is to have, but for the poses."""
    data = engine.snapshot().data
    for values in data["components"].get("emitter", {"values": ()})["values"]:
        for name in ("emitted", "owed", "until_burst"):
            del values[name]
    families = {}
    for saved in data["stores"]["destructibles"]["breakables"]:
        families[saved["source"]] = saved["family"] | {"joints": None}
    state = {"repositories": {(entity, name): own for entity, name, *own in data["repositories"]}}
    for name, column in data["components"].items():
        state[name] = dict(zip(column["entities"], column["values"], strict=True))
    state["subsystems"] = {(own["entity"], own["name"]): own for own in data["subsystems"]}
    state["entities"] = [row[:4] for row in data["entities"]]
    return imprint(state | {"families": families})


def worst_pose_error(engine, mirror):
    """In pixels, at a point 1,000 px from each origin, in the world and in its parent."""
    errors = [0.0]
    for entity, own in engine.query(Transform):
        other = mirror.component(entity, Transform)
        errors.append((own.to_world((1000, 0)) - other.to_world((1000, 0))).length)
        errors.append((own.position - other.position).length)
    return max(errors)


def assert_in_step(engine, mirror):
    ours, theirs = shared_state(engine), shared_state(mirror)
    assert theirs == ours, (delta(theirs, ours), delta(ours, theirs))
    assert worst_pose_error(engine, mirror) < 0.1
