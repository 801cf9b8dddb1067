"""The second step: verifiers that turn candidates into matches. `registry` lists them, and `matcher` runs them.

Each `verifier` compares a `span` of the page with one of a document, and yields `passages`.
"""
