"""An invented campaign to clean up a river, with communities, heavy tails, churn, petitions and events.

`campaign.generate_campaign` makes its tables, and `files.write_campaign` writes them as a collector would have.
One random generator is passed through every step, so changing the order of the draws changes the whole campaign.
"""

from pathlib import Path

from groundswell.graph.records import Load

# Files in a folder of this name are labelled as synthetic wherever they show.
FOLDER = "synthetic-campaign"


def is_synthetic(loads: list[Load]) -> bool:
    """Say whether all the loaded files are those of an invented campaign."""
    return bool(loads) and all(map(is_synthetic_file, loads))


def is_synthetic_file(load: Load) -> bool:
    """Say whether a loaded file is one of an invented campaign's."""
    return Path(load.file).parent.name == FOLDER
