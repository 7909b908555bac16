"""Every petition's issue, module scores and probability of success."""

from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import hstack

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats
from groundswell.analytics.learning import scores
from groundswell.analytics.petitions import issues, modules, success
from groundswell.analytics.petitions.comparison import compare
from groundswell.analytics.petitions.outcomes import decide_outcome
from groundswell.analytics.result import Result
from groundswell.analytics.settings import PetitionSettings
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.style import compute_style_features
from groundswell.analytics.text.tokens import Corpus, find_usual_spellings
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.analytics.text.weighting import hash_terms
from groundswell.graph.errors import NotEnoughDataError

TEXT_ALONE, FULL = "title, text and tags alone", "the full model"
_FEWEST_OF_A_CLASS = 5
# Above this rank correlation with the signatures, goals were raised as the counts grew.
_MOVING_GOAL = 0.6
_EARLY = {"with the first day's shares": timedelta(days=1), "with the first week's shares": timedelta(weeks=1)}


class Scoring:
    def __init__(self, activity: Activity, settings: PetitionSettings, lexicon: Lexicon, seed: int) -> None:
        if activity.dataset.petitions.is_empty():
            raise NotEnoughDataError("No petitions are loaded.")
        self.activity, self.settings, self.lexicon, self.seed = activity, settings, lexicon, seed
        self.petitions = activity.dataset.petitions.sort("id").with_columns(outcome=decide_outcome(settings))
        self.corpus = Corpus.from_texts(issues.join_wording(self.petitions))
        self.issues = issues.learn_issues(self.corpus.stems, np.arange(self.petitions.height), settings.issues, seed)
        self.issue = pick_likeliest_topic(self.issues.infer_mixtures(self.corpus.stems))
        self.social = modules.score_social_module(activity, self.petitions)
        self.case = modules.score_case_module(activity, self.petitions, self.corpus, lexicon)
        self.outcome = self.petitions["outcome"].cast(pl.Float64).to_numpy()
        self.counts = {
            "successful": int((self.outcome == 1).sum()),
            "failed": int((self.outcome == 0).sum()),
            "unknown": int(np.isnan(self.outcome).sum()),
        }
        # Probabilities by model, and in the paper's comparisons; all empty if too few outcomes are known.
        self.chances: dict[str, Floats] = {}
        self.by_classifier: dict[str, Floats] = {}
        self.by_module: dict[str, Floats] = {}
        if min(self.counts["successful"], self.counts["failed"]) >= _FEWEST_OF_A_CLASS:
            self._predict()

    def _predict(self) -> None:
        petitions, titles = self.petitions, issues.extract_titles(self.petitions)
        title_words = Corpus.from_texts(titles)
        terms = hstack(
            [
                hash_terms(self.corpus),
                hash_terms(self.corpus.stems, bigrams=False),
                hash_terms(title_words.stems, bigrams=False),
            ],
            format="csr",
        )
        folds = success.make_folds(
            terms, self.outcome, np.log1p(petitions["signatures"].cast(pl.Float64).to_numpy().clip(0)), self.seed
        )
        form = [
            *compute_style_features(petitions["text"], Corpus.from_texts(petitions["text"].str.head(5000))).values(),
            *compute_style_features(titles, title_words).values(),
        ]
        text = np.c_[
            np.log1p(np.array(form, float).T), score_sentiment(self.corpus), self.lexicon.compute_shares(self.corpus)
        ]
        case, social = _numbers(self.case), _numbers(self.social)
        goal = np.log(petitions.select("goal").cast(pl.Float64).to_numpy())
        moves = (
            not petitions.drop_nulls(["goal", "signatures"])
            .select(pl.corr("goal", "signatures", method="spearman").fill_nan(0) < _MOVING_GOAL)
            .item()
        )
        goals = [] if moves or petitions["goal"].n_unique() < 2 else [goal]

        def predicted(*columns: Floats, with_words: bool = True) -> Floats:
            return success.out_of_fold(folds, np.hstack(columns), self.outcome, self.seed, with_words=with_words)

        self.chances[TEXT_ALONE] = predicted(text)
        if goals:
            self.chances["the goal alone"] = predicted(goal, with_words=False)
        if self.social["mentions"].sum():
            self.chances |= {
                name: predicted(text, _numbers(modules.score_social_module(self.activity, petitions, first)))
                for name, first in _EARLY.items()
            }
        more = (
            goals
            or self.social["mentions"].sum()
            or self.case["comment_count"].sum()
            or self.case["update_frequency"].sum()
        )
        self.chances[FULL] = predicted(text, case, social, *goals) if more else self.chances[TEXT_ALONE]
        paper = {
            "petition": _numbers(self.case.select("case_score", "information", "comment_count")),
            "social": self.social.select("coverage", "social_score").to_numpy(),
        }
        self.by_classifier, self.by_module = compare(
            folds, self.corpus.stems, paper, self.outcome, self.settings.issues, self.seed
        )

    def lack(self) -> str:
        counts = self.counts
        undecided = self.petitions.filter(pl.col("outcome").is_null() & pl.col("signatures").is_not_null())
        advice = (
            "Give --success-at N for the petitions without a goal."
            if undecided["goal"].null_count() and not self.settings.success_at
            else f"{undecided.height:,} are short of their goal but may be open: --final counts them as failed."
            if undecided.height
            else ""
        )
        return (
            f"Success can't be learned from {counts['successful']:,} successful and {counts['failed']:,} failed "
            f"petitions; {_FEWEST_OF_A_CLASS} of each are needed. {advice}"
        ).strip()

    def result(self) -> Result:
        table = self.petitions.with_columns(
            *self.social.select("coverage", "social_score"),
            *self.case,
            issue=pl.Series(self.issue).replace(-1, None),
            success_probability=pl.Series(self.chances[FULL]) if self.chances else pl.lit(None, pl.Float64),
        )
        terms = self.issues.list_top_terms(6, find_usual_spellings(self.corpus))
        details: dict[str, Any] = {"outcomes": self.counts, "says": [self.lack()]}
        if self.chances:
            known = ~np.isnan(self.outcome)
            tables = {"models": self.chances, "classifiers": self.by_classifier, "modules": self.by_module}
            details |= {
                table: {name: _judged(self.outcome[known] == 1, chances[known]) for name, chances in rows.items()}
                for table, rows in tables.items()
            }
            details |= {
                "calibration": scores.calibration(self.outcome[known], self.chances[FULL][known])
            } | self._in_words(details["models"])
        return Result(
            {
                "petitions": table,
                "issues": pl.DataFrame(
                    {"id": range(len(terms)), "terms": terms}, {"id": pl.Int64, "terms": pl.List(pl.String)}
                ),
            },
            details,
        )

    def _in_words(self, models: dict[str, Any]) -> dict[str, Any]:
        figures = "; ".join(f"{name} {scores.spoken(each['auc'])}" for name, each in models.items())
        says = [
            f"Petitions: {self.counts['successful']:,} succeeded, {self.counts['failed']:,} failed, "
            f"{self.counts['unknown']:,} unknown. AUC out of fold: {figures}."
        ]
        if (unworded := self.petitions.filter(pl.all_horizontal(pl.col("title", "text").is_null())).height) > 0:
            says.append(f"{unworded:,} have no title or text, so the words in their address stand in.")
        if self.activity.dataset.as_of:
            says.append("The outcomes that the model learned from are as collected, which may be after --as-of.")
        return {
            "says": says,
            "method": (
                "Petitions' success was predicted from their wording, updates, comments and shares, "
                f"in {success.FOLDS} stratified folds."
            ),
        }


def _numbers(table: pl.DataFrame) -> Floats:
    """Counts go in as their logs."""
    return table.with_columns(pl.selectors.integer().log1p()).cast(pl.Float64).to_numpy()


def _judged(truth: Floats, chances: Floats) -> dict[str, Any]:
    return scores.scored(truth, chances) | {"f1": scores.f1(truth, chances >= 0.5)}
