"""Each profile's ranking of its scanned pages, near misses included, by the papers' methods and their fusion."""
