"""When the campaign runs, and the events in it. Times are in days from its start."""

from datetime import UTC, datetime
from typing import NamedTuple

START = datetime(2025, 1, 6, tzinfo=UTC)
DAYS = 140
MINUTES_PER_DAY = 1440


class Burst(NamedTuple):
    """A piece of news that sets off a spike of posts.

    Attributes:
        hashtag: The hashtag that most of its posts carry.
        words: Four words that appear in its posts, separated by spaces.
        theme: The index of the theme whose people it draws.
    """

    hashtag: str
    words: str
    theme: int


BURSTS = (
    Burst("FishKill", "dead fish floating millpond", 1),
    Burst("BridgeRally", "rally marching banners crowd", 7),
    Burst("FoamAlert", "foam chemical smell factory", 0),
    Burst("BigDip", "plunge sunrise record swimmers", 2),
    Burst("TheReport", "leaked dossier whistleblower documents", 3),
    Burst("BurstBank", "evacuated breach sirens shelter", 5),
    Burst("TankerSpill", "tanker diesel slick booms", 4),
    Burst("TonOfTrash", "tonne skips weighed haul", 6),
    Burst("CourtWin", "verdict judge guilty ruling", 0),
    Burst("SealVisit", "seal spotted pup estuary", 1),
)
# A post's `burst` is an index into `BURSTS`, or one of these two.
NO_BURST = -1
MEETING_BURST = len(BURSTS)

# A public meeting that has a transcript, and that people post about while it lasts.
MEETING_TAG = "TownHall"
MEETING_DAY = 100.79
MEETING_MINUTES = 96
# Its agenda: each theme is discussed for an equal time.
MEETING_THEMES = (0, 5, 1, 7, 4, 2)


def compute_burst_day(burst: int) -> float:
    """Return the day on which one of `BURSTS` starts. They come 11 days apart, with a longer gap for the meeting."""
    day = 22.6 + 11 * burst
    return day + 8 if burst >= 7 else day
