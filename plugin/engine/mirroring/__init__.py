"""One engine simulates, and others show its world. We supply the bytes, and open no socket."""
