"""The tables that the service answers look-ups from."""

from groundswell.api.job import Job
from groundswell.api.publishing import Tables, join_layer
from groundswell.graph import features, model, predictions
from groundswell.graph.schema import Layer

_UNSERVED = (model.HASHTAG, features.MEMBER_OF, predictions.ABOUT)


def last_stored(job: Job) -> Tables:
    """Users, petitions and their results as last stored whole, even if posts have come since."""

    def is_whole(layer: Layer) -> bool:
        return bool((analysis := job.store.analysis(layer)) and analysis.finished)

    if not is_whole(features.NETWORK) and job.store.dataset().rows:
        job.adopt_stored_settings()
        job.analyze()
    tables = {node.table: job.store.dataset()[node] for node in (model.USER, model.PETITION)}
    predicted = filter(is_whole, (predictions.CHURN, predictions.RECOMMENDATIONS, predictions.EVENTS))
    for layer in (features.NETWORK, *predicted):
        wanted = [table for table in layer.schemas if table not in _UNSERVED]
        join_layer(tables, layer, {table.table: job.store.derived(layer, table) for table in wanted})
    return job.presentable(tables)
