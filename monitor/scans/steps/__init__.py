"""The steps of a scan (search, poll, fetch, score, rank, conclude), and the helpers that only they use."""
