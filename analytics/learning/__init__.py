"""Models as plain arrays, and honest ways to score them."""
