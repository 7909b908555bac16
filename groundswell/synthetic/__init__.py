"""An invented campaign to clean up a river, with communities, heavy tails, churn, petitions and events.

`campaign.generate_campaign` makes its tables, and `files.write_campaign` writes them as a collector would have.
One random generator is passed through every step, so changing the order of the draws changes the whole campaign.
"""

# Files in a folder of this name are labelled as synthetic wherever they show.
FOLDER = "synthetic-campaign"
