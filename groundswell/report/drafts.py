"""The advice on a draft, in words."""

from datetime import datetime

from groundswell.analytics.engagement.summary import Advice, EditKind, Factor, Suggestion
from groundswell.report.phrases import spell_key

_GROUPS = {
    "user": "the author's profile",
    "history": "how earlier posts did",
    "ratio_buckets": "its phrases and hashtags",
    "word_model": "its words",
    "network": "the author's place in the network",
}
# Features that are 0 or 1, as words for each.
_FLAGS = {
    "is_reply": ("not being a reply", "being a reply"),
    "is_quote": ("not quoting a post", "quoting a post"),
    "opens_with_a_handle": ("not opening with a handle", "opening with a handle"),
}
_EDITS: dict[EditKind, str] = {
    "add_hashtag": "add #{}",
    "post_at": "post at {:02}:00 UTC",
    "add_picture": "add a picture",
    "ask_question": "ask a question",
    "open_with_text": "don't open with a handle",
    "drop_link": "leave out the link",
    "add_link": "add a link",
}


def describe_draft(advice: Advice | None, last_post: datetime | None, unknown_author: str | None) -> list[str]:
    """Return the sentences that go with a draft's scores.

    Args:
        advice: The advice, if it was asked for.
        last_post: The time of the latest post that the model learned from.
        unknown_author: The draft's author, if the model doesn't know them.
    """
    sentences = []
    if unknown_author:
        sentences.append(f"{unknown_author} is not among the authors that the model knows, so only the text counts.")
    if last_post:
        sentences.append(f"The model knows the posts up to {last_post:%Y-%m-%d}.")
    if advice is None:
        return sentences
    for heading, factors in (("Helps", advice["helps"]), ("Hurts", advice["hurts"])):
        if factors:
            sentences.append(f"{heading}: {'; '.join(map(describe_factor, factors))}.")
    for suggestion in advice["suggestions"]:
        points = suggestion["change"] * 100
        sentences.append(f"Posts like it do better if you {describe_edit(suggestion)}: {points:+.1f} points.")
    return [*sentences, "These are associations in past posts, not causes."]


def add_phrases(advice: Advice) -> dict[str, object]:
    """Return the advice with each factor in words as `what`, and each suggestion as `edit`."""
    return {
        "target": advice["target"],
        "helps": [{**factor, "what": describe_factor(factor)} for factor in advice["helps"]],
        "hurts": [{**factor, "what": describe_factor(factor)} for factor in advice["hurts"]],
        "suggestions": [{**suggestion, "edit": describe_edit(suggestion)} for suggestion in advice["suggestions"]],
    }


def describe_edit(suggestion: Suggestion) -> str:
    """Return an edit as words that follow "if you"."""
    return _EDITS[suggestion["kind"]].format(suggestion["value"])


def describe_factor(factor: Factor) -> str:
    """Return the name of what helped or hurt a draft."""
    if "terms" in factor:
        return f"its subject ({', '.join(factor['terms'])})"
    if "feature" not in factor:
        return _GROUPS[factor["group"]]
    if factor["feature"] in _FLAGS:
        absent, present = _FLAGS[factor["feature"]]
        return present if factor["value"] else absent
    name = spell_key(factor["feature"])
    is_countable = factor["feature"].endswith(("s", "media", "emoji"))
    return f"no {name}" if is_countable and factor["value"] == 0 else f"{name} ({factor['value']:.3g})"
