"""The report's sections, in order. Each is one function from the data to a `Section`."""

from groundswell.report.sections import (
    activity,
    churn,
    communities,
    engagement,
    events,
    hashtags,
    influence,
    petitions,
    retention,
)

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
PREDICTIVE = {
    "churn": churn.churn,
    "engagement": engagement.engagement,
    "explanation": engagement.explanation,
    "petitions": petitions.success,
    "recommendations": petitions.recommendations,
    "events": events.timeline,
    "participation": events.joining,
    "alignment": events.transcript,
}
