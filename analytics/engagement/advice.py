"""What helps and hurts a draft, and edits that go with doing better. All are associations in past posts, not causes."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np
import polars as pl

from groundswell.analytics.engagement.model import Model
from groundswell.analytics.text.tokens import URL

_SHOWN = 4
_WORTH_SAYING = 0.005
_HASHTAGS_TRIED = 12
_BY_GROUP = {
    "user": "the author's profile",
    "history": "how earlier posts did",
    "ratio_buckets": "its phrases and hashtags",
    "word_model": "its words",
    "network": "the author's place in the network",
}


def advise(model: Model, draft: pl.DataFrame) -> dict[str, Any]:
    target = next(iter(model.predictors))
    predictor, edits = model.predictors[target], _edits(model, draft.row(0, named=True))
    variants = pl.DataFrame([draft.row(0, named=True) | change for change in ({}, *edits.values())], draft.schema)
    columns = model.features(variants)[0]
    chances = predictor(columns)
    gains = sorted(zip(chances[1:] - chances[0], edits, strict=True), reverse=True)
    # Of each kind of edit only the best is offered, except for hashtags.
    best = {
        (kind, text if kind == "hashtag" else ""): (text, gain)
        for gain, (kind, text) in reversed(gains)
        if gain > _WORTH_SAYING
    }
    suggestions = sorted(best.values(), key=lambda each: -each[1])[: _SHOWN + 2]

    credit: dict[str, float] = {}
    features = [(group, name) for group, names in model.groups.items() for name in names]
    for (group, name), amount, value in zip(features, predictor.contributions(columns[:1])[0], columns[0], strict=True):
        if not np.isnan(value) and (said := _named(model, group, name, value)):
            credit[said] = credit.get(said, 0) + amount
    ranked = [
        {"what": what, "log_odds": round(float(amount), 3)}
        for what, amount in sorted(credit.items(), key=lambda each: -each[1])
    ]
    return {
        "target": target,
        "helps": [each for each in ranked[:_SHOWN] if each["log_odds"] > _WORTH_SAYING],  # type: ignore[operator]
        "hurts": [each for each in ranked[::-1][:_SHOWN] if each["log_odds"] < -_WORTH_SAYING],  # type: ignore[operator]
        "suggestions": [{"edit": text, "change": round(float(gain), 4)} for text, gain in suggestions],
        "caution": "These are associations in past posts, not causes.",
    }


def _named(model: Model, group: str, name: str, value: float) -> str | None:
    if group in model.subjects.terms:
        return (
            f"its subject ({', '.join(model.subjects.terms[group][int(name.rpartition('_')[2])][:3])})"
            if value > 0.2
            else None
        )
    return _BY_GROUP.get(group) or (
        f"no {name}" if value == 0 and name.endswith(("s", "media", "emoji")) else f"{name} ({value:.3g})"
    )


def _edits(model: Model, draft: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    """Each edit's kind and description, and the fields that it changes."""
    text, tags = draft["text"], draft["hashtags"]
    words = set(re.findall(r"\w+", text.lower()))
    related = [tag for tag in model.common_hashtags if tag in words] + model.common_hashtags
    clusters = {
        cluster
        for tag, cluster in zip(model.subjects.hashtags[:2000], model.subjects.hard.tolist(), strict=False)
        if tag in tags
    }
    related = [
        tag.lstrip("#") for cluster in sorted(clusters) for tag in model.subjects.terms["hard_cluster"][cluster]
    ] + related
    fresh = [tag for tag in dict.fromkeys(related) if tag not in tags][:_HASHTAGS_TRIED]
    edits: dict[tuple[str, str], dict[str, Any]] = {
        ("hashtag", f"add #{tag}"): {"text": f"{text} #{tag}", "hashtags": sorted([*tags, tag])} for tag in fresh
    }
    midnight = (draft["at"] or datetime.now(UTC) + timedelta(days=1)).replace(hour=0, minute=0, second=0, microsecond=0)
    edits |= {
        ("hour", f"post at {hour:02}:00 UTC"): {"at": midnight + timedelta(hours=hour)} for hour in range(0, 24, 3)
    }
    if not draft["media"]:
        edits["media", "add a picture"] = {
            "media": 1,
            "text": f"{text} https://t.co/0123456789",
            "links": draft["links"] + 1,
        }
    if "?" not in text:
        edits["question", "ask a question"] = {"text": f"{text} What do you think?"}
    if text.startswith("@"):
        edits["opening", "don't open with a handle"] = {"text": f".{text}"}
    if draft["links"]:
        edits["link", "leave out the link"] = {"text": re.sub(URL, "", text).strip(), "links": 0}
    else:
        edits["link", "add a link"] = {"text": f"{text} https://t.co/0123456789", "links": 1}
    return edits
