"""Requests to the outside world: sources, watches, the crawler's settings, rate limits and the ledger."""
