"""The analyses. Each module here that has an `ANALYSIS` declares one, and everything else finds it there.

`--help` imports all of these modules, so they import what is heavy only inside their functions.
"""
