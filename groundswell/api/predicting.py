"""Every prediction that the data supports."""

from collections.abc import Callable

from groundswell.api import churn, engagement, events, petitions
from groundswell.api.job import Job
from groundswell.graph.errors import NotEnoughDataError

_STEPS: dict[str, Callable[[Job], object]] = {
    "churn prediction": churn.predict,
    "engagement prediction": engagement.predict,
    "petition scores": petitions.predict_success,
    "petition recommendations": petitions.predict_recommendations,
    "events": events.predict_events,
    "prediction of who joins events": events.predict_joining,
}
_WITH_A_TRANSCRIPT: dict[str, Callable[[Job], object]] = {
    "alignment": events.predict_alignment,
    "sentiment": events.predict_sentiment,
}


def predict_all(work: Job) -> None:
    for name, step in (_STEPS | (_WITH_A_TRANSCRIPT if "transcript" in work.request.given else {})).items():
        try:
            step(work)
        except NotEnoughDataError as reason:
            work.summary.setdefault("not_predicted", {})[name] = str(reason)
