"""The first step: indexes over all profiles that say, cheaply, what a page deserves to be compared with.

Each `retriever` nominates documents and places: `words` by shared pairs and runs of words, `fingerprints` for sealed
documents, `records` for the rows of tables, `file_names` by those. The `prefilter` nominates profiles for the
detectors. `documents` stores the texts that candidates point to, and a `batch` lets pages share their lookups.
"""
