"""Limits on the size of input, each set above what real data needs."""

# One JSON record, or one document that wraps records.
RECORD_CHARACTERS = 256 << 20
# One cell of text.
CELL_CHARACTERS = 1 << 20
# One id, handle, hashtag or link. Neo4j indexes no more than about 8 kB.
KEY_BYTES = 4000
# The depth of a JSON record.
NESTING = 200
# A compressed file is refused once it has expanded past both this many times its size and this many bytes.
EXPANSION_RATIO = 500
EXPANSION_FREE_BYTES = 64 << 20
# The different fields in a file of JSON records.
COLUMNS = 5000
