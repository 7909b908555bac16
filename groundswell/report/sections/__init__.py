"""The report's sections, in order. Each is one function from the material to a `Section`."""

from groundswell.report.sections import activity, communities, hashtags, influence, retention

DESCRIPTIVE = (
    activity.over_time,
    communities.communities,
    communities.network,
    influence.influence,
    hashtags.hashtags,
    retention.retention,
    retention.neighbourhood,
)
# By the name of the analysis that each shows.
PREDICTIVE = {}
