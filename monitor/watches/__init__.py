"""Watches: what is read without any query, how often, and how each fares."""
