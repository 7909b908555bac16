"""A real Neo4j Community server, fetched and run for the user."""
