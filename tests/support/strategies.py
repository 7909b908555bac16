"""Small random collections in which ids, handles and times often collide."""

from hypothesis import strategies as st

from samples import day, from_frames


def maybe(values):
    return st.none() | values


NAMES = st.sampled_from(["ann", "Ann", "bob", "cai", "dee"])
IDS = st.sampled_from(["1", "2", "3"])
TIMES = st.integers(0, 9).map(lambda number: day(number).isoformat())
TEXTS = [
    "hello #Tag @bob",
    'say "hi",\n\\ é \U0001f600',
    "RT @ann: hello #Tag @bob",
    "@cai why? https://example.org/a",
    "RT @dee: cut #sh…",
    "#b @ann",
]


@st.composite
def datasets(draw):
    posts = []
    for _ in range(draw(st.integers(1, 5))):
        # A tweet's id settles its author, time and text, as on the platform; its counts and handle vary by sighting.
        number = draw(st.integers(0, 5))
        posts.append(
            {
                "id": str(100 + number),
                "text": TEXTS[number],
                "created_at": day(number).isoformat(),
                "user_id": (author := draw(maybe(st.just(str(number % 3 + 1))))),
                "screen_name": draw(st.sampled_from([["ann", "Ann"], ["bob", "dee"], ["cai", "dee"]][number % 3])),
                "reply_to_id": "100" if number == 3 else None,
                "retweet_count": draw(maybe(st.integers(0, 3).map(str))),
                "followers_count": author and draw(maybe(st.integers(0, 3).map(str))),
                "collected_at": draw(maybe(TIMES)),
            }
        )
    edges = st.fixed_dictionaries(
        {"source": IDS | NAMES.map("@{}".format), "target": IDS, "at": maybe(TIMES), "weight": maybe(st.just("2.5"))}
    )
    people = st.fixed_dictionaries(
        {"user_id": IDS, "screen_name": maybe(NAMES), "bio": maybe(st.sampled_from(TEXTS)), "region": maybe(NAMES)}
    )
    others = [draw(st.lists(rows, max_size=4)) for rows in (edges, people)]
    return from_frames(posts, *filter(None, others))
