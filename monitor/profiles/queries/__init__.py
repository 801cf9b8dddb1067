"""A profile's search queries: proposing, editing and approving them, and what they cover."""
