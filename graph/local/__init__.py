"""Downloading, configuring and running a Neo4j Community server on the user's machine."""
