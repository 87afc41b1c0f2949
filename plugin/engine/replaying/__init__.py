"""Plays a recording: by showing its frames, or by simulating its calls again."""

from .replay import Replay as Replay
