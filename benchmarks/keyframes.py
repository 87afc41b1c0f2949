"""The worst tick of a game that can be rewound."""

from collections.abc import Iterator

from .measuring import Result, Size, require, timed
from .scenery import DT, pile, twin

_EVERY = 15


def run(size: Size) -> Iterator[Result]:
    count, worst, steps = size.of(2000, 60), [], []
    engine = pile(count, sprite={"color": "red"})
    space, timeline = twin(engine), engine.keep_keyframes(every=_EVERY)
    for _ in range(1 + size.rounds(20)):
        rows = [(timed(engine.step), timed(lambda: space.step(DT))) for _ in range(_EVERY)]
        worst.append(max(keyframe_time for keyframe_time, _ in rows))
        steps += [step_time for _, step_time in rows]
    require(timeline.ticks[-1] == engine.tick, "keyframes are kept")
    case = f"the worst tick between two keyframes of a pile of {count:,}"
    yield Result(case, "bare `space.step`", worst[1:], steps, 4)
