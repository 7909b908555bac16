"""Columns that several analyses have."""

from groundswell.graph.schema import Column

USER_ID = Column("id", "text", "The user's id", holds="user")
TWEET_ID = Column("id", "text", "The tweet's id", holds="post")
TERMS = Column("terms", "list of text", "Its most telling terms", holds="words")
