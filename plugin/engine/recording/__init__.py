"""Recordings of a run, their replay, and exports of what a run looked like."""
