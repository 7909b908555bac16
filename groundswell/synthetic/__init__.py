"""An invented campaign to clean up a river, with communities, heavy tails, churn, petitions and events."""

# Files in a folder of this name are labelled as synthetic wherever they show.
FOLDER = "synthetic-campaign"
