"""One module for each family of JSON or graph files."""
