"""What helps and hurts a draft, and edits that go with doing better. All are associations in past posts, not causes."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats
from groundswell.analytics.engagement.model import EngagementModel
from groundswell.analytics.engagement.predictors import ProbabilityPredictor
from groundswell.analytics.engagement.summary import Advice, EditKind, Factor, Suggestion
from groundswell.analytics.text.tokens import URL

_FACTORS_SHOWN = 4
_SUGGESTIONS_SHOWN = 6
_MIN_EFFECT = 0.005
_HASHTAGS_TRIED = 12
_CLUSTERED_HASHTAGS_SEARCHED = 2000
_HOURS_TRIED = range(0, 24, 3)
_MIN_SUBJECT_SHARE = 0.2
_TERMS_SHOWN = 3
# The single features of these groups would mean little to a reader.
_GROUPS_SHOWN_WHOLE = ("user", "history", "ratio_buckets", "word_model", "network")
_SAMPLE_LINK = "https://t.co/0123456789"
_SAMPLE_QUESTION = "What do you think?"


class _Edit(NamedTuple):
    kind: EditKind
    value: str | int | None
    changed_fields: dict[str, Any]


def advise(model: EngagementModel, draft: pl.DataFrame) -> Advice:
    """Explain a draft's main probability, and try edits on it.

    Args:
        model: The trained model.
        draft: One row like those of `build_post_table`.
    """
    target, predictor = next(iter(model.predictors.items()))
    assert isinstance(predictor, ProbabilityPredictor)
    original = draft.row(0, named=True)
    edits = _list_edits(model, original)
    variants = [original, *(original | edit.changed_fields for edit in edits)]
    columns, _ = model.compute_features(pl.DataFrame(variants, draft.schema))
    probabilities = predictor.predict(columns)
    factors = _rank_factors(model, columns[0], predictor.blend.compute_contributions(columns[:1])[0])
    return {
        "target": target,
        "helps": [factor for factor in factors[:_FACTORS_SHOWN] if factor["log_odds"] > _MIN_EFFECT],
        "hurts": [factor for factor in factors[::-1][:_FACTORS_SHOWN] if factor["log_odds"] < -_MIN_EFFECT],
        "suggestions": _choose_suggestions(edits, probabilities[1:] - probabilities[0]),
    }


def _rank_factors(model: EngagementModel, values: Floats, contributions: Floats) -> list[Factor]:
    """List what moved the draft's log odds, from most helpful to most harmful."""
    features = [(group, name) for group, names in model.groups.items() for name in names]
    factors: list[Factor] = []
    by_group: dict[str, float] = {}
    for (group, name), value, contribution in zip(features, values.tolist(), contributions.tolist(), strict=True):
        if np.isnan(value):
            continue
        if group in _GROUPS_SHOWN_WHOLE:
            by_group[group] = by_group.get(group, 0) + contribution
        elif group not in model.subjects.terms:
            factors.append({"group": group, "feature": name, "value": value, "log_odds": round(contribution, 3)})
        elif value > _MIN_SUBJECT_SHARE:
            terms = model.subjects.terms[group][model.groups[group].index(name)]
            factors.append({"group": group, "terms": terms[:_TERMS_SHOWN], "log_odds": round(contribution, 3)})
    factors += [Factor(group=group, log_odds=round(total, 3)) for group, total in by_group.items()]
    return sorted(factors, key=lambda factor: -factor["log_odds"])


def _choose_suggestions(edits: list[_Edit], gains: Floats) -> list[Suggestion]:
    """Keep the edits that gain most. Only hashtags may appear more than once."""
    suggestions: list[Suggestion] = []
    for place in np.argsort(-gains, kind="stable"):
        edit = edits[place]
        is_repeat = edit.kind != "add_hashtag" and any(each["kind"] == edit.kind for each in suggestions)
        if gains[place] > _MIN_EFFECT and not is_repeat:
            suggestions.append({"kind": edit.kind, "value": edit.value, "change": round(float(gains[place]), 4)})
    return suggestions[:_SUGGESTIONS_SHOWN]


def _list_edits(model: EngagementModel, draft: dict[str, Any]) -> list[_Edit]:
    text = draft["text"]
    edits = [
        _Edit("add_hashtag", tag, {"text": f"{text} #{tag}", "hashtags": sorted([*draft["hashtags"], tag])})
        for tag in _find_related_hashtags(model, text, draft["hashtags"])
    ]
    day = draft["at"] or datetime.now(UTC) + timedelta(days=1)
    midnight = day.replace(hour=0, minute=0, second=0, microsecond=0)
    edits += [_Edit("post_at", hour, {"at": midnight + timedelta(hours=hour)}) for hour in _HOURS_TRIED]
    with_link = {"text": f"{text} {_SAMPLE_LINK}", "links": draft["links"] + 1}
    if not draft["media"]:
        edits.append(_Edit("add_picture", None, with_link | {"media": 1}))
    if "?" not in text:
        edits.append(_Edit("ask_question", None, {"text": f"{text} {_SAMPLE_QUESTION}"}))
    if text.startswith("@"):
        edits.append(_Edit("open_with_text", None, {"text": f".{text}"}))
    if draft["links"]:
        edits.append(_Edit("drop_link", None, {"text": re.sub(URL, "", text).strip(), "links": 0}))
    else:
        edits.append(_Edit("add_link", None, with_link))
    return edits


def _find_related_hashtags(model: EngagementModel, text: str, used: list[str]) -> list[str]:
    """List hashtags to try: those that go with the draft's own, then its words, then the most common."""
    subjects = model.subjects
    clustered = zip(subjects.hashtags[:_CLUSTERED_HASHTAGS_SEARCHED], subjects.hard.tolist(), strict=False)
    clusters = sorted({cluster for tag, cluster in clustered if tag in used})
    from_clusters = [tag.lstrip("#") for cluster in clusters for tag in subjects.terms["hard_cluster"][cluster]]
    words = set(re.findall(r"\w+", text.lower()))
    from_words = [tag for tag in model.common_hashtags if tag in words]
    candidates = dict.fromkeys([*from_clusters, *from_words, *model.common_hashtags])
    return [tag for tag in candidates if tag not in used][:_HASHTAGS_TRIED]
