"""Named queries for exploration."""
