"""A pool of child processes with limits on time and memory, so that a hostile file costs one page and no more."""
