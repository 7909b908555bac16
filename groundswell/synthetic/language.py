"""The campaign's vocabulary, and random text made from it."""

from itertools import product

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Ints
from groundswell.synthetic.sampling import draw_zipf, only_where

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
# These two lists must be equally long.
NEGATIVE_WORDS = "awful disgusting angry terrible sad worst".split()
POSITIVE_WORDS = "wonderful great love proud hopeful brilliant".split()
FILLERS = "the our this we about more with from today and for they are what need river now you I it".split()
_SYLLABLES = "ba den fi gor hal ith jo kel lum mor nes ol pra quin ros sul tam ven wy zel".split()

# These two have a row for each theme.
THEME_TAGS = np.array([tags.split() for tags in THEMES])
THEME_WORDS = np.array([words.split() for words in THEMES.values()])
TAGS_PER_THEME = THEME_TAGS.shape[1]
# Made-up words, which give the vocabulary its long tail.
RARE_WORDS = pl.Series(["".join(parts) for parts in product(_SYLLABLES, repeat=3)]).shuffle(0)


def generate_sentences(random: np.random.Generator, themes: Ints, max_words: int = 12) -> pl.Series:
    """Generate a run of words on each theme.

    Half of the words belong to the theme, 42% are fillers, and 8% are rare.

    Args:
        random: The source of randomness.
        themes: The theme of each sentence, as an index into `THEMES`.
        max_words: The most words in a sentence. The fewest is half of this.
    """
    size = len(themes)
    words_per_theme = THEME_WORDS.shape[1]
    vocabulary = pl.concat([pl.Series(THEME_WORDS.ravel()), pl.Series(FILLERS), RARE_WORDS])
    first_filler = THEME_WORDS.size
    first_rare_word = first_filler + len(FILLERS)
    lengths = random.integers(max_words // 2, max_words + 1, size)
    columns = []
    for position in range(max_words):
        draw = random.random(size)
        theme_word = themes * words_per_theme + draw_zipf(random, words_per_theme, size)
        filler = first_filler + random.integers(len(FILLERS), size=size)
        rare_word = first_rare_word + draw_zipf(random, len(RARE_WORDS), size)
        words = vocabulary.gather(np.select([draw < 0.5, draw < 0.92], [theme_word, filler], default=rare_word))
        columns.append(only_where(position < lengths, words))
    return pl.select(pl.concat_str(columns, separator=" ", ignore_nulls=True)).to_series()
