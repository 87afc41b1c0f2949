"""Checkpoints: snapshots as files, which later versions of a game can still open."""
