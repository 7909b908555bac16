"""Tokens, word lists and topics, for every analysis that reads text."""
