"""Sizes above anything real. Input past one is refused at once."""

RECORD_CHARACTERS = 256 << 20  # one JSON record, or one document that wraps records
CELL_CHARACTERS = 1 << 20  # one text
KEY_BYTES = 4000  # an id, handle, hashtag or link: Neo4j indexes no more than about 8 kB
NESTING = 200
EXPANSION_RATIO = 500  # of a compressed file…
EXPANSION_FREE_BYTES = 64 << 20  # …once it has grown past this
COLUMNS = 5000
