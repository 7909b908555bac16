"""Parsing ids, times, numbers and text, by rules that every format shares."""
