"""The third step: the `verdict`, by the `thresholds`, and the `fusion` that orders pages."""
