"""The graph model, the `Dataset` that carries it, and its storage in Neo4j."""
