"""The campaign's words."""

from itertools import product

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Ints

CAMPAIGN_TAG = "CleanRiver"
# Each theme's hashtags, and its words.
THEMES = {
    "Sewage StopTheSpill Overflow": (
        "sewage overflow pipes utility discharge storm treatment drains permit outfall fines regulator"
    ),
    "Wildlife Otters Rewilding": (
        "otters herons salmon habitat wetland reeds nesting beavers species meadow insects eels"
    ),
    "WildSwimming OpenWater SafeToSwim": (
        "swimming bathing paddle kayak rowing lifeguard cold beach lido wetsuit club regatta"
    ),
    "CitizenScience WaterData Testing": (
        "samples nitrate phosphate sensors readings laboratory results survey oxygen bacteria chart kits"
    ),
    "Farming SoilHealth Runoff": (
        "farmers runoff fertiliser slurry fields soil cattle hedges orchard grants harvest poultry"
    ),
    "Flooding FloodWatch Climate": (
        "flooding rainfall barriers insurance sandbags forecast defences basement warning drought levels embankment"
    ),
    "PlasticFree LitterPick Volunteer": (
        "plastic litter volunteers bottles gloves towpath recycling wrappers bags trolley cleanup weekend"
    ),
    "Council LocalPolitics Budget": (
        "council budget mayor motion planning committee ballot minister consultation bylaw hearing funding"
    ),
}
# Each burst's hashtag, its words, and the theme whose people it draws.
BURSTS = (
    ("FishKill", "dead fish floating millpond", 1),
    ("BridgeRally", "rally marching banners crowd", 7),
    ("FoamAlert", "foam chemical smell factory", 0),
    ("BigDip", "plunge sunrise record swimmers", 2),
    ("TheReport", "leaked dossier whistleblower documents", 3),
    ("BurstBank", "evacuated breach sirens shelter", 5),
    ("TankerSpill", "tanker diesel slick booms", 4),
    ("TonOfTrash", "tonne skips weighed haul", 6),
    ("CourtWin", "verdict judge guilty ruling", 0),
    ("SealVisit", "seal spotted pup estuary", 1),
)
MEETING_TAG = "TownHall"
MOODS = ("awful disgusting angry terrible sad worst".split(), "wonderful great love proud hopeful brilliant".split())
FILLERS = "the our this we about more with from today and for they are what need river now you I it".split()
_SYLLABLES = "ba den fi gor hal ith jo kel lum mor nes ol pra quin ros sul tam ven wy zel".split()

THEME_TAGS = np.array([tags.split() for tags in THEMES])
THEME_WORDS = np.array([words.split() for words in THEMES.values()])
RARE_WORDS = pl.Series(["".join(parts) for parts in product(_SYLLABLES, repeat=3)]).shuffle(0)


def zipf(random: np.random.Generator, choices: int, size: int) -> Ints:
    """Numbers below `choices`, each about as likely as one over itself."""
    return (np.exp(random.random(size) * np.log(choices + 1)) - 1).astype(np.int64)


def pick(words: "list[str] | np.ndarray | pl.Series", numbers: Ints) -> pl.Series:
    return pl.Series(words.ravel() if isinstance(words, np.ndarray) else words).gather(numbers)


def sentences(random: np.random.Generator, themes: Ints, length: int = 12) -> pl.Series:
    """A run of words on each theme, between half the length and all of it."""
    size, width = len(themes), THEME_WORDS.shape[1]
    vocabulary = pl.concat([pl.Series(THEME_WORDS.ravel()), pl.Series(FILLERS), RARE_WORDS])
    lengths, slots = random.integers(length // 2, length + 1, size), []
    for slot in range(length):
        draw = random.random(size)
        options = (
            themes * width + zipf(random, width, size),
            THEME_WORDS.size + random.integers(len(FILLERS), size=size),
            THEME_WORDS.size + len(FILLERS) + zipf(random, len(RARE_WORDS), size),
        )
        words = vocabulary.gather(np.select([draw < 0.5, draw < 0.92], options[:2], options[2]))
        slots.append(pl.when(pl.Series(slot < lengths)).then(words))
    return pl.select(pl.concat_str(slots, separator=" ", ignore_nulls=True)).to_series()
