"""Turning canonical rows, whose values are still text, into the typed tables of the graph model."""
