"""Sealed profiles, which find copies of documents without holding their text.

The owner makes a `seal` out of `fingerprints` and graphs that went through `masking`, and writes it to a `file`. On the
server, `matching` finds the fingerprints on pages, and `studying` adapts the other detectors.
"""
