"""Scoring on request, outside any scan: check, compare, drill and evaluate. None of them stores a finding."""
