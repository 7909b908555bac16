"""Hypothesis strategies for small datasets in which ids, handles and times often collide."""

from hypothesis import strategies as st

from samples import day, from_frames

HANDLES = st.sampled_from(["ann", "Ann", "bob", "cai", "dee"])
USER_IDS = st.sampled_from(["1", "2", "3"])
TIMES = st.integers(0, 9).map(lambda number: day(number).isoformat())
COUNTS = st.integers(0, 3).map(str)
# The handles that users 1, 2 and 3 are seen with. `dee` passes between two of them.
HANDLES_BY_AUTHOR = [["ann", "Ann"], ["bob", "dee"], ["cai", "dee"]]
TEXTS = [
    "hello #Tag @bob",
    'say "hi",\n\\ é \U0001f600',
    "RT @ann: hello #Tag @bob",
    "@cai why? https://example.org/a",
    "RT @dee: cut #sh…",
    "#b @ann",
]
# The index of the text that answers the first one.
REPLY_INDEX = 3
FIRST_POST_ID = 100


def optional(values):
    """Draw one of the values, or None."""
    return st.none() | values


EDGE_ROWS = st.fixed_dictionaries(
    {
        "source": USER_IDS | HANDLES.map("@{}".format),
        "target": USER_IDS,
        "at": optional(TIMES),
        "weight": optional(st.just("2.5")),
    }
)
USER_ROWS = st.fixed_dictionaries(
    {
        "user_id": USER_IDS,
        "screen_name": optional(HANDLES),
        "bio": optional(st.sampled_from(TEXTS)),
        "region": optional(HANDLES),
    }
)


def _draw_post_row(draw):
    """A tweet's id settles its author, time and text, as on the platform. Its counts and handle vary by sighting."""
    index = draw(st.integers(0, len(TEXTS) - 1))
    author = index % len(HANDLES_BY_AUTHOR)
    user_id = draw(optional(st.just(str(author + 1))))
    return {
        "id": str(FIRST_POST_ID + index),
        "text": TEXTS[index],
        "created_at": day(index).isoformat(),
        "user_id": user_id,
        "screen_name": draw(st.sampled_from(HANDLES_BY_AUTHOR[author])),
        "reply_to_id": str(FIRST_POST_ID) if index == REPLY_INDEX else None,
        "retweet_count": draw(optional(COUNTS)),
        "followers_count": draw(optional(COUNTS)) if user_id else None,
        "collected_at": draw(optional(TIMES)),
    }


@st.composite
def datasets(draw):
    """Draw a dataset that is loaded from one to five posts, and up to four edges and four users."""
    posts = [_draw_post_row(draw) for _ in range(draw(st.integers(1, 5)))]
    edges = draw(st.lists(EDGE_ROWS, max_size=4))
    users = draw(st.lists(USER_ROWS, max_size=4))
    return from_frames(*(table for table in (posts, edges, users) if table))
