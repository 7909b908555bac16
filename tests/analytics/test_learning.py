import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from groundswell.analytics.learning import scores
from groundswell.analytics.learning.boosting import Shape, fit_trees
from groundswell.analytics.learning.linear import fit_logistic
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.timeline import MIN_TIME, Timeline
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.word_lists import read_dic

from samples import write


def cases(seed=0, size=600):
    random = np.random.default_rng(seed)
    columns = random.normal(size=(size, 4)).astype(np.float32)
    return columns, columns[:, 0] + columns[:, 1] * columns[:, 2] + random.normal(size=size) > 0


@given(st.integers(0, 99))
def test_scores_equal_scikit_learns(seed):
    columns, truth = cases(seed, 60)
    chances = np.clip(columns[:, 0].astype(float) / 5 + 0.5, 0, 1).round(1)
    found = scores.scored(truth, chances)
    oracles = {
        "auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "brier": metrics.brier_score_loss,
    }
    for name, oracle in oracles.items():
        assert found[name]["value"] == pytest.approx(oracle(truth, chances))
        assert found[name]["low"] < found[name]["value"] < found[name]["high"]


def test_mcnemar_is_the_exact_binomial_test():
    assert scores.mcnemar(np.arange(20) < 15, np.arange(20) >= 12) == pytest.approx(binomtest(5, 17).pvalue)


def test_logistic_regression_equals_scikit_learns():
    columns, truth = cases()
    model = fit_logistic(columns, truth, penalty=2)
    np.testing.assert_allclose(
        model.weights, LogisticRegression(C=0.5, tol=1e-8).fit(model.scaling(columns), truth).coef_[0], atol=1e-4
    )
    assert model.p_values()[0] < 0.001 < model.p_values()[3]


@pytest.mark.parametrize("counts", [False, True])
def test_boosted_trees_equal_scikit_learns(counts):
    columns, truth = cases(size=2000)
    # With few distinct values, both cut the columns into the same bins.
    columns, weights = (columns * 4).round(), np.random.default_rng(1).uniform(0.5, 2, len(truth))
    truth = np.random.default_rng(2).poisson(1 + 3 * truth) if counts else truth
    columns[::7, 0] = np.nan
    settings = {"max_iter": 20, "max_depth": 4, "max_leaf_nodes": 10, "l2_regularization": 3}
    trees = fit_trees(columns, truth, Shape(20, 0.1, 4, leaves=10, penalty=3), counts=counts, case_weights=weights)
    if counts:
        expected = np.log(
            HistGradientBoostingRegressor(loss="poisson", **settings).fit(columns, truth, weights).predict(columns)
        )
    else:
        expected = HistGradientBoostingClassifier(**settings).fit(columns, truth, weights).decision_function(columns)
    np.testing.assert_allclose(trees.logits(columns), expected, atol=1e-5)
    assert np.ptp(trees.logits(columns) - trees.contributions(columns).sum(axis=1)) < 1e-9


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9))), st.integers(0, 10))
def test_a_timeline_sees_only_what_came_before(entries, now):
    owners, times = np.array(entries, np.int64).reshape(-1, 2).T
    timeline, everyone = Timeline(owners, times), np.arange(4)
    earlier = [[time for who, time in entries if who == owner and time < now] for owner in everyone]
    assert timeline.count(everyone, MIN_TIME, now).tolist() == list(map(len, earlier))
    np.testing.assert_equal(timeline.find_latest(everyone, now), [max(each, default=np.nan) for each in earlier])


def test_tokens_categories_and_sentiment():
    corpus = Corpus.from_texts(["We're NOT happy, @ann! #Otters https://a.example/b", "I think it's great", None])
    assert [corpus.vocabulary[word] for word in corpus.ids[:7]] == [
        "we're",
        "not",
        "happy",
        "@ann",
        "!",
        "#otters",
        "https://a.example/b",
    ]
    lexicon = Lexicon(read_dic(write("own.dic", "%\r\n01  Mood\r\n%\r\nhapp*\t\t01\r\nkind of\t01\r\n"), LoadOptions()))
    shares = dict(zip(lexicon.names, lexicon.compute_shares(corpus).T.tolist(), strict=True))
    assert (shares["own_Mood"], shares["cognitive"]) == (pytest.approx([1 / 3, 0, 0]), [0, 0.25, 0])
    # VADER gives happy 2.7 and great 3.1.
    assert score_sentiment(corpus) == pytest.approx([-1.998 / (1.998**2 + 15) ** 0.5, 3.1 / (3.1**2 + 15) ** 0.5, 0])
