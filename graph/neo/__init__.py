"""Reading and writing the model in any Neo4j, local or not."""
