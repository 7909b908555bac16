"""Graph measures on arrays. They know nothing of tweets or storage."""
