"""One module for each family of JSON or graph files.

A JSON module declares the shapes of its records, functions that turn a record into rows, and a `FORMATS` tuple that
pairs them. To add one, write such a module and list it in `loaders/read_json.py`.

Two times recur in the readers. `collected_at` is when a record was fetched, if that is known. `seen_at` is the latest
time at which the record's contents are known to have held: `collected_at`, or else the time of the post. It dates the
profiles and posts that are embedded in the record, so that the newest counts win when loads are merged.
"""
