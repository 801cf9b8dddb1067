"""Sealed profiles, which find copies of documents without holding their text.

The owner makes a `seal` of the documents' fingerprints and of graphs that went through `masking`, and writes it to a
`file`. On the server it is fitted, and pages are scored against it as against any profile.
"""
