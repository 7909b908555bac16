"""Which petitions will succeed, and whom to ask."""
