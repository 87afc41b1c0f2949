"""An engine with a host, a mirror and a recording, in which calls are made and the laws checked."""

import contextlib
import math
import random
import shutil
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pygame
import pymunk
import tiled_maps
from archives import edited
from mirrors import Party, shared_state
from pictures import assert_draw_alike
from solidity import assert_colliders_cover_chunks
from workshop import Kit, workshop

import shardkit as sk
from examples.weather_plugin import weather_plugin
from shardkit.ecs.app import core_of
from shardkit.ecs.state import ChangedRows
from shardkit.ecs.state.rows import RowWriter
from shardkit.ecs.world import thaw
from shardkit.engine.rules import runner
from shardkit.engine.updates.deltas import delta
from shardkit.psr.plain import digest, imprint
from shardkit.systems.control.combat.gun import Gun

from . import scene_edits, values
from .call_table import Keywords, describe


@dataclass(frozen=True)
class _RotFields:
    rot_speed: float = 0.5


def _extensions(app):
    app.extend_section("materials", _RotFields)
    app.destruction.pass_to_pieces(Kit)


_PLUGINS = [workshop, weather_plugin, _extensions]
_CALLS_OF_PLUGINS = (
    sk.Engine.extend_section,
    sk.Engine.add_world_repository,
    sk.Destruction.pass_to_pieces,
)
_ROOM_FOR_RULES = 1
"""A tick has room for so few rules that some wait for the next."""
HOSTINGS = ("own", "own with handlers", "borrowed", "stepped by the host")
PLACES = {"top": 12, "listener": 2, "system": 1, "batch": 1, "handler": 4, "separate": 2}
"""Where a call is made from, and how often."""
_SCENE = Path(__file__).with_name("scene.yaml").read_text()
_MOST_ENTITIES = 400
"""A rule that spawns in every tick would otherwise make the game crawl."""
_VIEW = sk.Camera((0, 0), zoom=0.5)
_MAP = (
    tiled_maps.sheet(
        tiled_maps.blinking(0, 1, 2), tiled_maps.tag("tile", tiled_maps.says(breakable=True), id=3)
    ),
    tiled_maps.cells("1.44|2243", offsetx=40, offsety=-90),
)


class Game:
    PREFABS = ("crate", "keg", "shell", "cannonball", "chain", "turret", "odd", "spark")

    def __init__(self, hosting):
        self.hosting, self.log, self.snapshots = hosting, [], []
        self.is_in_handler = False
        self.folder = Path(tempfile.mkdtemp())
        self._waiting, self._errors, self._seen, self._host_bodies = {}, [], [], []
        pygame.image.save(values.picture(random.Random(0)), self.folder / "dot.png")
        tiled_maps.Maps(self.folder).save(*_MAP, backgroundcolor="#203040")
        self._scene = self._good_scene = _SCENE
        (self.folder / "scene.yaml").write_text(_SCENE)
        self.covered = set(_CALLS_OF_PLUGINS)
        """The functions that were called and not refused, and the classes that were in play."""
        self._space = None if hosting.startswith("own") else pymunk.Space()
        if self._space is not None:
            self._space.gravity = (0, 900)
        self.engine = engine = sk.Engine(space=self._space, plugins=_PLUGINS)
        engine.load_scene(self.folder / "scene.yaml")
        if hosting != "own":
            self._add_handlers(engine.physics.space)
            engine.on(sk.SpaceReplacedEvent, lambda event: self._add_handlers(event.space))
        engine.on(sk.ReloadEvent, lambda _: setattr(self, "_good_scene", self._scene))
        engine.on(sk.TickEndEvent, lambda _: self._run_waiting("listener"))
        engine.on(sk.TickBeginEvent, self._note_frame, order=-(10**12))
        for phase in ("actuators", "fracture"):
            engine.add_system(lambda *_, own=phase: self._run_waiting(own), phase, order=1)
        self.timeline = engine.keep_keyframes(every=7)
        self._changed, self._rows = None, {}
        self._party = Party(engine, _PLUGINS)
        self._mirror = self._party.join()
        self._recorder = engine.record(self.folder / "run", check_every=3 * (hosting == "own"))
        self._can_verify = hosting == "own"
        self._screen = pygame.Surface((160, 100))

    def __enter__(self):
        self._patches = contextlib.ExitStack()
        self._patches.enter_context(warnings.catch_warnings())
        self._patches.enter_context(mock.patch.object(runner, "_ROOM", _ROOM_FOR_RULES))
        warnings.simplefilter("ignore", RuntimeWarning)
        return self

    def __exit__(self, error, *_):
        try:
            self.engine.close()
        except Exception:
            if error is None:
                raise
        finally:
            self._patches.close()
            shutil.rmtree(self.folder)

    def exists(self, entity):
        return type(entity) is int and self.engine.exists(entity)

    def living(self, chance, having=None):
        engine = self.engine
        found = [row[0] for row in engine.query(having)] if having else engine.entities()
        # Rubble would crowd out the rest.
        whole = [
            each
            for each in found
            if getattr(engine.try_component(each, sk.Piece), "source", each) == each
        ]
        return chance.choice(whole if whole and chance.random() < 0.7 else found or [None])

    def entity(self, chance, having=None):
        """Now and then one that has gone, lacks the component, or is no id at all."""
        if chance.random() < 0.1:
            return values.or_junk(chance, chance.randrange(1, 40), 0.3)
        return self.living(chance, having)

    def on_component(self, chance, cls, method, *arguments):
        entity = self.living(chance, cls)
        return method, (self.engine.component(entity, cls) if entity else cls()), *arguments

    def host_body(self, chance):
        if self._host_bodies and chance.random() < 0.2:
            return chance.choice(self._host_bodies)[0]
        space, body = self.engine.physics.space, pymunk.Body(3, 900)
        body.position = values.point(chance)
        things = [body, pymunk.Poly.create_box(body, (30, 24))]
        if chance.random() < 0.3:
            things.append(pymunk.PivotJoint(space.static_body, body, body.position))
        if chance.random() < 0.8:
            space.add(*things)
        self._host_bodies.append(things)
        return body

    def remove_from_space(self, body):
        for shape in list(body.shapes):
            if shape.space is not None:
                shape.space.remove(shape)
        if body.space is not None:
            body.space.remove(body)

    def edit_scene(self, chance):
        self._scene = scene_edits.edited(self, chance, self._good_scene)
        (self.folder / "scene.yaml").write_text(self._scene, "utf-8")

    def draw(self, chance):
        # Close up, the wall's picture is large enough to be kept in tiles.
        camera = sk.Camera(*chance.choice((((0, 0), 0.3), ((0, 0), 1), ((120, 60), 4))))
        overlays = list(sk.Overlay) if chance.random() < 0.4 else []
        self.engine.draw(self._screen, camera, overlays=overlays)
        self._mirror.draw(self._screen, camera)

    def _add_handlers(self, space):
        def handler(place):
            def handle(*_):
                before, self.is_in_handler = self.is_in_handler, True
                self._run_waiting(place)
                self.is_in_handler = before

            return handle

        names = ("pre_solve", "post_solve", "separate")
        space.on_collision(**{name: handler(name) for name in names})

    def _run_waiting(self, place):
        if (action := self._waiting.pop(place, None)) is not None:
            try:
                action()
            except Exception as error:  # which pymunk would swallow
                self._errors.append(error)

    def _note_frame(self, _):
        del self._seen[self._recorder.ticks :]
        self._seen.append(_sight(self.engine))

    def _tick(self):
        if self.hosting == "stepped by the host":
            dt = 1 / self.engine.settings.tick_rate
            self._space.step(dt)
            self.engine.after_step(dt)
        else:
            self.engine.step()
        for entity in self.engine.entities():
            self.covered.update(map(type, self.engine.components(entity)))
        self.covered.update(map(type, self.engine.parts()))

    def make(self, call, place, chance):
        def attempt():
            function, *arguments = call.prepare(self, chance)
            keywords = arguments.pop() if arguments and type(arguments[-1]) is Keywords else {}
            self.log.append(f"{place}: {describe(function, *arguments, keywords)}")
            before = self._state() if place == "top" and not call.is_partial else None
            try:
                function(*arguments, **keywords)
            except sk.ShardkitError as error:
                self.log.append(f"   refused: {str(error)[:150]}")
                is_fault = isinstance(error, sk.PartError) or hasattr(error, "__notes__")
                if is_fault:
                    raise
                if before is not None:
                    _assert_same(before, self._state(), "a refusal changed")
            else:
                self.covered.add(getattr(function, "__func__", function))

        if self.hosting == "own" and place in ("handler", "separate"):
            place = "top"
        try:
            self._make_from(place, attempt, chance)
        except (sk.CheckpointError, sk.SceneError) as error:
            if place == "top" or not call.waits or hasattr(error, "__notes__"):
                raise
        self._waiting.clear()
        self._check(chance)

    def _make_from(self, place, attempt, chance):
        if place == "top":
            attempt()
        elif place == "batch":
            with self.engine.batch():
                attempt()
        elif place == "separate":
            self._waiting[place] = attempt
            if (entity := self.living(chance, sk.Body)) is not None:
                self.log.append(f"taking away {entity}")
                is_broken = self.engine.has(entity, sk.Piece) and chance.random() < 0.5
                (self.engine.destruction.shatter if is_broken else self.engine.despawn)(entity)
            self._tick()
        else:
            inner = {"system": ("actuators", "fracture"), "handler": ("pre_solve", "post_solve")}
            self._can_verify &= place != "system"  # which a simulation would need as a plugin
            self._waiting[chance.choice(inner.get(place, (place,)))] = attempt
            self._tick()

    def _state(self):
        space = self.engine.physics.core.bodies.synced_space()
        in_space = {"space": [len(space.bodies), len(space.shapes), len(space.constraints)]}
        return self.engine.snapshot().data | in_space | {"files": None}

    def _check(self, chance):
        """Sometimes before the next tick, which could hide what was left half done."""
        if self._errors:
            raise self._errors[0]
        if crowd := self.engine.entities()[_MOST_ENTITIES:]:
            self.engine.despawn_all(crowd)
        if chance.random() < 0.3:
            self._check_world(chance)
        for _ in range(chance.choice((0, 0, 1, 1, 4))):
            self._tick()
        if chance.random() < 0.15:
            self.draw(chance)

    def _check_world(self, chance):
        engine = self.engine
        _assert_references_live(engine)
        ours = shared_state(engine)
        self._party.exchange()
        theirs = shared_state(self._mirror)
        assert theirs == ours, f"the mirror lacks {delta(theirs, ours)}"
        self._check_changed_rows()
        compares_pictures = chance.random() < 0.25
        if compares_pictures:
            self._assert_drawn_alike(self._mirror)
        if chance.random() < 0.5:
            self._check_save(chance.random() < 0.2, compares_pictures)

    def _assert_drawn_alike(self, other):
        with contextlib.ExitStack() as patches:
            if self._host_bodies:  # at which a gun's sights stop, and which no copy has
                patches.enter_context(mock.patch.object(Gun, "arc", return_value=[]))
            assert_draw_alike(self.engine, other, _VIEW)

    def _check_changed_rows(self):
        """Keyframes take only those, so no change may go unnoticed."""
        core = core_of(self.engine)
        world = core.current.world
        if self._changed is None or self._changed.world is not world:
            self._changed, self._rows = ChangedRows(core.catalog, world, core.changes), {}
        self._rows |= self._changed.take()
        kept = {str(entity): thaw(own.frozen) for entity, own in self._rows.items() if own}
        writer = RowWriter(core.catalog, world, core.catalog.unsaved)
        rows = {str(entity): writer.row(entity) for entity in (0, *world.records)}
        _assert_same(kept, rows, "a keyframe would lack")

    def _check_save(self, is_edited, compares_pictures):
        engine, path = self.engine, self.folder / "check"
        engine.save(path)
        self.snapshots.append(engine.snapshot())
        if is_edited:  # in its layout alone, which holds it to the stricter checks
            path = edited(path, self.folder / "edited", lambda _: None)
        with sk.Engine.from_checkpoint(path, plugins=_PLUGINS) as loaded:
            ours, theirs = self.snapshots[-1].data, loaded.snapshot().data
            if not is_edited:
                _assert_same(theirs | _UNHASHED, ours | _UNHASHED, "the load lacks")
            _assert_same(_shapes(loaded), _shapes(engine), "the load collides otherwise:")
            if compares_pictures:
                self._assert_drawn_alike(loaded)
            loaded.step()

    def finish(self):
        self.engine.step()
        self._check_world(random.Random(1))
        assert_colliders_cover_chunks(self.engine)
        del self._seen[self._recorder.ticks :]
        self._seen.append(_sight(self.engine))
        self._recorder.close()
        plugins = _PLUGINS * (len(self.log) % 2)
        with sk.Replay(self.folder / "run", plugins=plugins) as replay:
            assert replay.length == len(self._seen) - 1
            places = [*range(len(self._seen)), len(self._seen) // 2, 1]
            for position in places:
                replay.seek(position)
                # A host's own step, and its handlers' calls, come between a frame and our tick.
                if self.hosting != "stepped by the host" or position == replay.length:
                    _assert_same_sight(_sight(replay.engine), self._seen[position], position)
            if plugins:  # which have painters of their own
                replay.seek(replay.length)
                self._assert_drawn_alike(replay.engine)
        if self._can_verify and replay.length >= 30:
            with sk.Replay(self.folder / "run", plugins=_PLUGINS, simulate=True) as simulated:
                simulated.step(simulated.length)
                assert simulated.warning is None, simulated.warning


_UNHASHED = {"unhashed": None, "files": None}


def _assert_same(old, new, what):
    assert digest(old) == digest(new), f"{what} {delta(imprint(old), imprint(new))}"


def _shapes(engine):
    return {
        str(entity): (len(body.shapes), body.body_type)
        for entity, own in engine.query(sk.Body)
        if not own.adopted and (body := engine.physics.body(entity))
    }


def _assert_references_live(engine):
    def references(kind, value):
        found = set()
        kind.forget(kind.copy(value), _Collector(found))
        return found - {None}

    for entity in engine.entities():
        if engine.subsystems(entity) or not engine.has(entity, sk.Piece):
            for field in engine.inspect(str(entity)):
                if field.kind.holds_entities:
                    gone = [
                        each
                        for each in references(field.kind, field.value)
                        if not engine.exists(each)
                    ]
                    assert not gone, f"{field.path} still names {gone}"


class _Collector:
    def __init__(self, found):
        self._found = found

    def __contains__(self, entity):
        self._found.add(entity)
        return False


def _sight(engine):
    places = {entity: own.world_position for entity, own in engine.query(sk.Transform)}
    return engine.tick, engine.entities(), places


def _assert_same_sight(shown, seen, position):
    assert shown[:2] == seen[:2], (
        f"the replay has other entities at {position}: {shown[:2]} {seen[:2]}"
    )
    for entity, place in seen[2].items():
        is_near = math.dist(place, shown[2][entity]) < 20 or not place.length < 1e8
        assert is_near, f"the replay has {entity} at {shown[2][entity]}, not {place}, at {position}"
