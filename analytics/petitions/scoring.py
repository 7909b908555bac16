"""Every petition's issue, module scores and probability of success."""

from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import hstack

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.petitions import issues, modules
from groundswell.analytics.petitions.outcomes import decide_outcome
from groundswell.analytics.petitions.success import Fold, make_folds, predict_from_goal, predict_out_of_fold
from groundswell.analytics.petitions.summary import ModelName
from groundswell.analytics.settings import PetitionSettings
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.style import compute_style_features
from groundswell.analytics.text.tokens import Corpus, find_usual_spellings
from groundswell.analytics.text.topics import Topics, pick_likeliest_topic
from groundswell.analytics.text.weighting import hash_terms
from groundswell.graph.errors import NotEnoughDataError

FEWEST_OF_A_CLASS = 5
# Above this rank correlation with the signatures, goals were raised as the counts grew.
_MAX_GOAL_CORRELATION = 0.6
_EARLY_PERIODS: dict[ModelName, timedelta] = {"first_day": timedelta(days=1), "first_week": timedelta(weeks=1)}
_CHARACTERS_FOR_STYLE = 5000
_TERMS_PER_ISSUE = 6


@dataclass(frozen=True)
class PetitionModel:
    """What was learned about the petitions. Every table and array has a row for each, in the order of their ids.

    Attributes:
        activity: The data, with the petitions' outcomes.
        settings: What counts as success.
        seed: The seed of every random choice.
        petitions: The petitions, with their `outcome`.
        corpus: Their titles, texts and tags.
        issues: The topic model of those.
        social: The social module's scores.
        case: The case module's scores.
        folds: The splits for predicting success. There are none if too few outcomes are known.
        probabilities: Each model's out-of-fold probabilities of success, if there are folds.
    """

    activity: Activity
    settings: PetitionSettings
    seed: int
    petitions: pl.DataFrame
    corpus: Corpus
    issues: Topics
    social: pl.DataFrame
    case: pl.DataFrame
    folds: list[Fold] = field(default_factory=list)
    probabilities: dict[ModelName, Floats] = field(default_factory=dict)

    @cached_property
    def outcomes(self) -> Floats:
        """1 for success, 0 for failure, NaN if unknown."""
        return self.petitions["outcome"].cast(pl.Float64).to_numpy()

    @cached_property
    def likeliest_issues(self) -> Ints:
        """Each petition's issue, or -1 if it has no known word."""
        return pick_likeliest_topic(self.issues.infer_mixtures(self.corpus.stems))


def fit_petition_model(activity: Activity, settings: PetitionSettings, lexicon: Lexicon, seed: int) -> PetitionModel:
    """Learn the issues, score the modules and, if enough outcomes are known, learn what succeeds.

    Args:
        activity: The data, with the petitions' outcomes.
        settings: What counts as success, and the number of issues.
        lexicon: The word lists.
        seed: The seed of every random choice.
    """
    if activity.dataset.petitions.is_empty():
        raise NotEnoughDataError("No petitions are loaded.")
    petitions = activity.dataset.petitions.sort("id").with_columns(outcome=decide_outcome(settings))
    corpus = Corpus.from_texts(issues.join_wording(petitions))
    model = PetitionModel(
        activity=activity,
        settings=settings,
        seed=seed,
        petitions=petitions,
        corpus=corpus,
        issues=issues.learn_issues(corpus.stems, np.arange(petitions.height), settings.issues, seed),
        social=modules.score_social_module(activity, petitions),
        case=modules.score_case_module(activity, petitions, corpus, lexicon),
    )
    if min((model.outcomes == 1).sum(), (model.outcomes == 0).sum()) < FEWEST_OF_A_CLASS:
        return model
    return _learn_success(model, lexicon)


def build_petition_tables(model: PetitionModel) -> dict[str, pl.DataFrame]:
    """Return the tables `petitions` and `issues`. Undecided petitions come first, and those that succeeded last."""
    probabilities = pl.Series(model.probabilities["full"]) if model.probabilities else pl.lit(None, pl.Float64)
    petitions = model.petitions.with_columns(
        *model.social.select("coverage", "social_score"),
        *model.case,
        issue=pl.Series(model.likeliest_issues).replace(-1, None),
        success_probability=probabilities,
    )
    ranked = petitions.sort(
        "outcome", "success_probability", "id", descending=[False, True, False], nulls_last=[False, True, True]
    )
    terms = model.issues.list_top_terms(_TERMS_PER_ISSUE, find_usual_spellings(model.corpus))
    issue_table = pl.DataFrame({"id": range(len(terms)), "terms": terms}, {"id": pl.Int64, "terms": pl.List(pl.String)})
    return {"petitions": ranked, "issues": issue_table}


def to_features(table: pl.DataFrame) -> Floats:
    """Return a table of scores as an array, with the logs of its counts."""
    return table.with_columns(pl.selectors.integer().log1p()).cast(pl.Float64).to_numpy()


def _learn_success(model: PetitionModel, lexicon: Lexicon) -> PetitionModel:
    titles = issues.extract_titles(model.petitions)
    title_corpus = Corpus.from_texts(titles)
    term_blocks = [
        hash_terms(model.corpus),
        hash_terms(model.corpus.stems, bigrams=False),
        hash_terms(title_corpus.stems, bigrams=False),
    ]
    log_signatures = np.log1p(model.petitions["signatures"].cast(pl.Float64).to_numpy().clip(0))
    folds = make_folds(hstack(term_blocks, format="csr"), model.outcomes, log_signatures, model.seed)

    def predict(*blocks: Floats) -> Floats:
        return predict_out_of_fold(folds, np.hstack(blocks), model.outcomes, model.seed)

    texts = model.petitions["text"]
    text_style = compute_style_features(texts, Corpus.from_texts(texts.str.head(_CHARACTERS_FOR_STYLE)))
    title_style = compute_style_features(titles, title_corpus)
    style = np.log1p(np.array([*text_style.values(), *title_style.values()], float).T)
    wording = np.c_[style, score_sentiment(model.corpus), lexicon.compute_shares(model.corpus)]
    probabilities: dict[ModelName, Floats] = {"wording": predict(wording)}

    all_blocks = [wording, to_features(model.case), to_features(model.social)]
    if _has_fixed_goals(model):
        log_goals = np.log(model.petitions.select("goal").cast(pl.Float64).to_numpy())
        probabilities["goal"] = predict_from_goal(log_goals, model.outcomes)
        all_blocks.append(log_goals)
    if model.social["mentions"].sum():
        for name, period in _EARLY_PERIODS.items():
            early_shares = modules.score_social_module(model.activity, model.petitions, period)
            probabilities[name] = predict(wording, to_features(early_shares))
    has_case_features = model.case["comment_count"].sum() or model.case["update_frequency"].sum()
    has_more_than_wording = len(probabilities) > 1 or has_case_features
    probabilities["full"] = predict(*all_blocks) if has_more_than_wording else probabilities["wording"]
    return replace(model, folds=folds, probabilities=probabilities)


def _has_fixed_goals(model: PetitionModel) -> bool:
    """Say whether the goal is a fair feature. It is not if it follows the count, or was read after `as_of`."""
    if model.activity.dataset.as_of or model.petitions["goal"].n_unique() < 2:
        return False
    counted = model.petitions.drop_nulls(["goal", "signatures"])
    correlation = counted.select(pl.corr("goal", "signatures", method="spearman").fill_nan(0)).item()
    return correlation is not None and correlation < _MAX_GOAL_CORRELATION
