"""The drill: a `trial` puts `planted_leaks` in a mock `search_engine`, and counts those that would be found."""
