"""The JSON of three petition sites: UK Parliament, We the People and Change.org."""

import re
from typing import Any

import msgspec

from groundswell.loaders.rows import PetitionRow, Scalar, SignatureRow, UpdateRow, UserRow
from groundswell.loaders.sink import Format, Record, Sink, listed

# A UK petition gets a government response at this many signatures.
UK_RESPONSE_THRESHOLD = 10_000
# We the People's first API gave numbers for these words.
_WHITE_HOUSE_STATES = {1: "private", 2: "open", 3: "pending response", 4: "responded", 5: "closed"}


class Named(Record):
    name: Scalar = None


class UkAttributes(Record):
    action: str | None = None
    title: str | None = None
    background: str | None = None
    description: str | None = None
    additional_details: str | None = None
    state: Scalar = None
    signature_count: Scalar = None
    created_at: Scalar = None
    opened_at: Scalar = None
    open_at: Scalar = None
    closed_at: Scalar = None
    updated_at: Scalar = None
    departments: list[Named] | None = None
    topics: list[Named | str] | None = None


class UkPetition(Record):
    id: Scalar
    attributes: UkAttributes
    links: dict[str, Any] | None = None


def _read_uk(petition: UkPetition, sink: Sink) -> None:
    about = petition.attributes
    own_link = re.sub(r"\.json$", "", str((petition.links or {}).get("self") or ""))
    sink.add(
        PetitionRow(
            id=petition.id,
            url=own_link or f"https://petition.parliament.uk/petitions/{petition.id}",
            title=about.action or about.title,
            text="\n".join(filter(None, (about.background, about.description, about.additional_details))),
            tags=[getattr(tag, "name", tag) for tag in (*(about.topics or ()), *(about.departments or ()))],
            created_at=about.opened_at or about.open_at or about.created_at,
            deadline=about.closed_at,
            observed_at=about.updated_at,
            goal=UK_RESPONSE_THRESHOLD,
            signatures=about.signature_count,
            status=about.state,
        )
    )


class WhiteHousePetition(Record):
    id: Scalar = None
    url: Scalar = None
    title: Scalar = None
    body: Scalar = None
    issues: list[Named] | None = None
    created: Scalar = None
    deadline: Scalar = None
    status: Scalar = None
    threshold: Scalar = msgspec.field(default=None, name="signatureThreshold")
    count: Scalar = msgspec.field(default=None, name="signatureCount")
    old_threshold: Scalar = msgspec.field(default=None, name="signature threshold")
    old_count: Scalar = msgspec.field(default=None, name="signature count")


def _read_white_house(petition: WhiteHousePetition, sink: Sink) -> None:
    sink.add(
        PetitionRow(
            id=petition.id,
            url=petition.url,
            title=petition.title,
            text=petition.body,
            tags=[issue.name for issue in petition.issues or ()],
            created_at=petition.created,
            deadline=petition.deadline,
            goal=petition.threshold or petition.old_threshold,
            signatures=petition.old_count if petition.count is None else petition.count,
            status=_WHITE_HOUSE_STATES.get(petition.status, petition.status),  # type: ignore[arg-type]
        )
    )


class ChangePetition(Record):
    id: Scalar = None
    petition_id: Scalar = None
    url: str | None = None
    slug: Scalar = None
    title: Scalar = None
    description: Scalar = None
    overview: Scalar = None
    category: Scalar = None
    tags: list[Named] | dict[str, Any] | None = None
    created_at: Scalar = None
    end_date: Scalar = None
    end_at: Scalar = None
    goal: Scalar = None
    signature_count: Scalar = None
    total_signature_count: Scalar = None
    status: Scalar = None


class ChangeUser(Record):
    display_name: Scalar = None


class ChangeNews(Record):
    """A signer's comment, or the starter's update."""

    id: Scalar = None
    petition_id: Scalar = None
    petition: ChangePetition | None = None
    created_at: Scalar = None
    title: Scalar = None
    description: Scalar = None
    comment: Scalar = None
    likes: Scalar = None
    user_id: Scalar = None
    user: ChangeUser | None = None


def _read_change(petition: ChangePetition, sink: Sink) -> None:
    slug_url = petition.slug and f"https://www.change.org/p/{petition.slug}"
    # The site's `calculated_goal` rises with the count, so it is no goal.
    sink.add(
        PetitionRow(
            id=petition.petition_id or petition.id,
            url=(petition.url or "").replace("//api.change.org", "//www.change.org") or slug_url,
            title=petition.title,
            text=petition.description or petition.overview,
            tags=[petition.category, *(tag.name for tag in listed(petition.tags))],
            created_at=petition.created_at,
            deadline=petition.end_at or petition.end_date,
            goal=petition.goal,
            signatures=petition.signature_count
            if petition.total_signature_count is None
            else petition.total_signature_count,
            status=petition.status,
            successful={"victory": True, "closed": False}.get(str(petition.status)),
        )
    )


def _read_news(news: ChangeNews, sink: Sink) -> None:
    if news.petition:
        _read_change(news.petition, sink)
    if news.user_id is None:
        sink.add(
            UpdateRow(
                id=news.id,
                petition_id=news.petition_id,
                title=news.title,
                text=news.description,
                created_at=news.created_at,
            )
        )
        return
    # The site's numbers for its users would collide with Twitter's.
    signer = f"change.org:{news.user_id}"
    sink.add(UserRow(user_id=signer, name=news.user.display_name if news.user else None))
    sink.add(
        SignatureRow(
            user_id=signer, petition_id=news.petition_id, at=news.created_at, comment=news.comment, likes=news.likes
        )
    )


def _is_news(record: dict[str, Any]) -> bool:
    return "petition_id" in record and (isinstance(record.get("petition"), dict) or "petition_target_id" in record)


FORMATS = (
    Format(
        "UK Parliament",
        lambda record: "petition" in str(record.get("type")) and "attributes" in record,
        UkPetition,
        _read_uk,
    ),
    Format(
        "We the People",
        lambda record: record.keys() & {"signatureThreshold", "signature threshold"},
        WhiteHousePetition,
        _read_white_house,
    ),
    Format("Change.org", _is_news, ChangeNews, _read_news),
    Format(
        "Change.org",
        lambda record: "letter_body" in record and record.keys() & {"targets", "slug", "overview"},
        ChangePetition,
        _read_change,
    ),
)
