"""Each case is measured in turn with its baseline, in one run. See docs/performance.md."""
