"""The work that `seepage serve` does by itself, and when it is due."""
