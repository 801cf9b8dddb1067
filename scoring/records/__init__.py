"""Records: the rows of registered tables, recognised on a page by their values in any layout and spelling.

`tables` finds the rows in a document's text by their `layouts`, less the `totals`, and `appendix` sets large tables
apart. `columns` says what each column holds and whether it identifies a record. `indexing` builds the `index` from the
`fields`. `cells` hashes a table's values, and `values` whatever on a page could be one. `sightings` compares the two,
and `significance` rules out chance.
"""
