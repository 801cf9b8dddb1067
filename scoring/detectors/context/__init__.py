"""The context graph that CoBAn and CBDLP share.

To learn it, a corpus is divided into `clusters`. Each gets its `key_terms` and their `context_terms`, by comparison
with `rings` of public text, and `building` joins them into one `graph`. The `model` then scores a page by the graph's
`hits` on it. The `legend` spells the graph out for people.
"""
