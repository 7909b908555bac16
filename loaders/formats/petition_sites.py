"""The JSON of three petition sites: UK Parliament, We the People and Change.org."""

import re
from typing import Any

import msgspec

from groundswell.loaders.formats.base import Format, Record, as_list
from groundswell.loaders.rows import PetitionRow, Scalar, SignatureRow, UpdateRow, UserRow
from groundswell.loaders.sink import Sink

# A UK petition gets a government response at this many signatures.
UK_RESPONSE_THRESHOLD = 10_000
# We the People's first API gave numbers for these words.
_WHITE_HOUSE_STATES = {1: "private", 2: "open", 3: "pending response", 4: "responded", 5: "closed"}
# The other states leave the outcome open.
_CHANGE_SUCCESS_BY_STATE = {"victory": True, "closed": False}


class Tag(Record):
    """A topic, department or issue that a petition is filed under."""

    name: Scalar = None


class UkAttributes(Record):
    """The details of a UK petition. Archived petitions have `title` and `description` for `action` and `background`."""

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
    departments: list[Tag] | None = None
    topics: list[Tag | str] | None = None


class UkPetition(Record):
    """A petition to the UK Parliament, as a JSON:API resource."""

    id: Scalar
    attributes: UkAttributes
    links: dict[str, Any] | None = None


def _read_uk_petition(petition: UkPetition, sink: Sink) -> None:
    attributes = petition.attributes
    links = petition.links or {}
    page_url = re.sub(r"\.json$", "", str(links.get("self") or ""))
    paragraphs = (attributes.background, attributes.description, attributes.additional_details)
    tags = [*(attributes.topics or ()), *(attributes.departments or ())]
    sink.add(
        PetitionRow(
            id=petition.id,
            url=page_url or f"https://petition.parliament.uk/petitions/{petition.id}",
            title=attributes.action or attributes.title,
            text="\n".join(filter(None, paragraphs)),
            tags=[tag.name if isinstance(tag, Tag) else tag for tag in tags],
            created_at=attributes.opened_at or attributes.open_at or attributes.created_at,
            deadline=attributes.closed_at,
            observed_at=attributes.updated_at,
            goal=UK_RESPONSE_THRESHOLD,
            signatures=attributes.signature_count,
            status=attributes.state,
        )
    )


class WhiteHousePetition(Record):
    """A petition on We the People. The `old_` fields are the first API's spellings."""

    id: Scalar = None
    url: Scalar = None
    title: Scalar = None
    body: Scalar = None
    issues: list[Tag] | None = None
    created: Scalar = None
    deadline: Scalar = None
    status: Scalar = None
    threshold: Scalar = msgspec.field(default=None, name="signatureThreshold")
    count: Scalar = msgspec.field(default=None, name="signatureCount")
    old_threshold: Scalar = msgspec.field(default=None, name="signature threshold")
    old_count: Scalar = msgspec.field(default=None, name="signature count")


def _read_white_house_petition(petition: WhiteHousePetition, sink: Sink) -> None:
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
    """A petition on Change.org, with the field names of both its public API and its web client."""

    id: Scalar = None
    petition_id: Scalar = None
    url: str | None = None
    slug: Scalar = None
    title: Scalar = None
    description: Scalar = None
    overview: Scalar = None
    category: Scalar = None
    tags: list[Tag] | dict[str, Any] | None = None
    created_at: Scalar = None
    end_date: Scalar = None
    end_at: Scalar = None
    goal: Scalar = None
    signature_count: Scalar = None
    total_signature_count: Scalar = None
    status: Scalar = None


class ChangeUser(Record):
    """A signer on Change.org."""

    display_name: Scalar = None


class ChangeActivity(Record):
    """A signer's comment, which has a `user_id`, or an update by the petition's starter, which has none."""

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


def _read_change_petition(petition: ChangePetition, sink: Sink) -> None:
    page_url = (petition.url or "").replace("//api.change.org", "//www.change.org")
    slug_url = petition.slug and f"https://www.change.org/p/{petition.slug}"
    signatures = petition.total_signature_count
    if signatures is None:
        signatures = petition.signature_count
    sink.add(
        PetitionRow(
            id=petition.petition_id or petition.id,
            url=page_url or slug_url,
            title=petition.title,
            text=petition.description or petition.overview,
            tags=[petition.category, *(tag.name for tag in as_list(petition.tags))],
            created_at=petition.created_at,
            deadline=petition.end_at or petition.end_date,
            # The site's `calculated_goal` rises with the count, so it is not used.
            goal=petition.goal,
            signatures=signatures,
            status=petition.status,
            successful=_CHANGE_SUCCESS_BY_STATE.get(str(petition.status)),
        )
    )


def _read_change_activity(activity: ChangeActivity, sink: Sink) -> None:
    if activity.petition:
        _read_change_petition(activity.petition, sink)
    if activity.user_id is None:
        sink.add(
            UpdateRow(
                id=activity.id,
                petition_id=activity.petition_id,
                title=activity.title,
                text=activity.description,
                created_at=activity.created_at,
            )
        )
        return
    # The site's numbers for its users would collide with Twitter's.
    signer_id = f"change.org:{activity.user_id}"
    sink.add(UserRow(user_id=signer_id, name=activity.user.display_name if activity.user else None))
    sink.add(
        SignatureRow(
            user_id=signer_id,
            petition_id=activity.petition_id,
            at=activity.created_at,
            comment=activity.comment,
            likes=activity.likes,
        )
    )


def _is_uk_petition(record: dict[str, Any]) -> bool:
    return "petition" in str(record.get("type")) and "attributes" in record


def _is_white_house_petition(record: dict[str, Any]) -> bool:
    return "signatureThreshold" in record or "signature threshold" in record


def _is_change_activity(record: dict[str, Any]) -> bool:
    return "petition_id" in record and (isinstance(record.get("petition"), dict) or "petition_target_id" in record)


def _is_change_petition(record: dict[str, Any]) -> bool:
    return "letter_body" in record and bool(record.keys() & {"targets", "slug", "overview"})


FORMATS = (
    Format("UK Parliament", _is_uk_petition, UkPetition, _read_uk_petition),
    Format("We the People", _is_white_house_petition, WhiteHousePetition, _read_white_house_petition),
    Format("Change.org", _is_change_activity, ChangeActivity, _read_change_activity),
    Format("Change.org", _is_change_petition, ChangePetition, _read_change_petition),
)
