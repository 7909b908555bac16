"""The rules for ids, times, numbers and text that every format shares."""
