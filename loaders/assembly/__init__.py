"""Canonical rows, still spelled as their file spells them, become the model's typed tables."""
