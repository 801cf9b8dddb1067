"""The detectors that learn from confidential and public text. `models` fits and runs them together.

`coban` and `cbdlp` share the context graph in `graph/`; `agw` uses a `weighted_graph`; `classifiers/` has Seepage's
own. They learn from one `corpus`, and the graphs score only a page's most promising `passages`.
"""
