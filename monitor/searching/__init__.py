"""What to send a source next, and whether to believe it. `monitor.scans.steps.search` drives it.

`new_pages` and `rotation` plan each profile's searches, and `shares` says whose turn it is. The `client` sends them
within the budget. `liveness` tells "nothing found" from "not answering", `proof` measures what a source honours, and
`coverage` reports what was really searched for.
"""
