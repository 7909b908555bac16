"""Events: detection, alignment with a transcript, sentiment, and who joins.

After Hu, Event Analytics on Social Media.
"""
