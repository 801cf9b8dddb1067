"""The context graph that CoBAn and CBDLP share.

`training` divides a corpus into `clusters`, and finds each one's `key_terms` and their `context_terms` by
`negative_sampling` from public text. The `model` scores a page by `detection` of the `graph`'s terms on it. The
`legend` spells the graph out for people.
"""
