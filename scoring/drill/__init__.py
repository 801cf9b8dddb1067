"""Would we notice? A `trial` puts `plants`, which are made-up leaks of a document, in a small search `engine`."""
