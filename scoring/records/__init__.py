"""Records: the rows of registered tables, recognised on a page by their values in any layout and spelling.

`tables` finds the rows in a document's text, and `appendix` sets large ones apart. `columns` says what each
column holds and whether it identifies a record. `cells` hashes a table's values for the `index`, and `values` hashes
whatever on a page could be one. `sightings` compares the two, and `significance` rules out chance.
"""
