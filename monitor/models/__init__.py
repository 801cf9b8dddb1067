"""The embedding models: fetching, verifying and loading them."""
