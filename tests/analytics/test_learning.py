import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import average_precision_score, brier_score_loss, roc_auc_score

from groundswell.analytics.learning import metrics
from groundswell.analytics.learning.blend import BlendSettings, fit_blend
from groundswell.analytics.learning.linear import fit_calibration, fit_logistic, run_wald_tests
from groundswell.analytics.learning.training_set import TrainingSet
from groundswell.analytics.learning.trees import TreeSettings, fit_trees
from groundswell.analytics.text.lexicon import Lexicon, score_sentiment
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.timeline import MIN_TIME, Timeline
from groundswell.graph.parallel import map_on_threads
from groundswell.loaders.options import LoadOptions
from groundswell.loaders.word_lists import read_dic

from samples import write

TREES = TreeSettings(rounds=40, learning_rate=0.2, max_depth=4)


def make_cases(seed=0, size=600):
    """Column 0 has a linear effect, columns 1 and 2 matter only together, and column 3 is noise."""
    random = np.random.default_rng(seed)
    columns = random.normal(size=(size, 4)).astype(np.float32)
    return TrainingSet(columns, columns[:, 0] + 2 * columns[:, 1] * columns[:, 2] + random.normal(size=size) > 0)


@pytest.mark.parametrize("seed", range(2))
def test_intervals_equal_those_of_a_bootstrap_of_scikit_learns_scores(seed):
    cases = make_cases(seed, 60)
    with_ties = np.clip(cases.columns[:, 0].astype(float) / 5 + 0.5, 0, 1).round(1)
    scores = metrics.evaluate(cases.labels, with_ties)
    random = np.random.default_rng(0)
    samples = [random.integers(60, size=60) for _ in range(200)]
    oracles = {"auc": roc_auc_score, "average_precision": average_precision_score, "brier": brier_score_loss}
    for name, oracle in oracles.items():
        low, high = np.quantile([oracle(cases.labels[rows], with_ties[rows]) for rows in samples], [0.025, 0.975])
        assert scores[name] == pytest.approx({"value": oracle(cases.labels, with_ties), "low": low, "high": high})


def test_lift_is_the_top_tenths_rate_over_the_base_rate():
    labels = np.isin(np.arange(20), [0, 5, 6, 7])
    assert metrics.evaluate(labels, np.linspace(1, 0, 20))["lift"]["value"] == pytest.approx(0.5 / 0.2)


def test_a_score_is_unknown_where_only_one_class_occurred():
    assert metrics.evaluate(np.ones(5, bool), np.linspace(0, 1, 5))["auc"] is None


def test_mcnemars_test_counts_only_the_cases_on_which_the_classifiers_differ():
    # One alone is right in three cases, and the other in none: twice the chance of three heads in a row.
    assert metrics.run_mcnemar_test(np.arange(20) < 15, np.arange(20) < 12) == pytest.approx(0.25)


def test_logistic_regression_maximises_the_penalised_likelihood_with_unknown_and_constant_columns():
    cases = make_cases()
    cases.columns[::7, 0] = np.nan
    training = TrainingSet(np.c_[cases.columns, np.ones(600), np.full(600, np.nan)], cases.labels)
    model = fit_logistic(training, l2_penalty=2)
    z_scores = np.nan_to_num((cases.columns - np.nanmean(cases.columns, 0)) / np.nanstd(cases.columns, 0))

    def loss(parameters):
        logits = z_scores @ parameters[:4] + parameters[4]
        return (np.logaddexp(0, logits) - cases.labels * logits).sum() + parameters[:4] @ parameters[:4]

    np.testing.assert_allclose(model.weights, [*minimize(loss, np.zeros(5)).x[:4], 0, 0], atol=1e-3)
    _, p_values = run_wald_tests(model, training, l2_penalty=2)
    assert p_values[0] < 0.001 < p_values[3]


def test_calibration_corrects_overconfidence_and_few_cases_change_little():
    random = np.random.default_rng(0)
    logits = random.normal(size=5000)
    labels = random.random(5000) < expit(logits)
    assert fit_calibration(2 * logits, labels).slope == pytest.approx(0.5, abs=0.05)
    assert fit_calibration(np.array([0.1, -0.1]), np.array([1, 0])).slope == pytest.approx(1, abs=0.05)


def test_the_blend_learns_what_a_regression_cannot():
    training = make_cases(size=2000)
    test = make_cases(seed=1)
    blend = fit_blend(training, BlendSettings(TREES, l2_penalty=1), seed=0)
    linear_auc = roc_auc_score(test.labels, blend.linear.predict_raw(test.columns))
    assert roc_auc_score(test.labels, blend.predict(test.columns)) > linear_auc + 0.1


def test_the_trees_contributions_add_up_to_their_prediction_and_spare_an_unused_column():
    cases = make_cases(size=2000)
    cases.columns[::7, 0] = np.nan
    cases.columns[:, 3] = 0
    trees = fit_trees(cases, TREES)
    contributions = trees.compute_contributions(cases.columns)
    assert np.ptp(trees.predict_raw(cases.columns) - contributions.sum(axis=1)) < 1e-9
    assert (np.abs(contributions).mean(axis=0) > 0.1).tolist() == [True, True, True, False]


def test_trees_for_counts_recover_the_means():
    random = np.random.default_rng(0)
    is_popular = random.integers(2, size=(4000, 1))
    trees = fit_trees(TrainingSet(is_popular, random.poisson(1 + 4 * is_popular[:, 0])), TREES, counts=True)
    assert np.exp(trees.predict_raw(np.array([[0], [1]]))) == pytest.approx([1, 5], rel=0.05)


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


def test_trees_fitted_while_others_predict_are_all_the_same():
    """Sparse columns make LightGBM keep a buffer for each thread, which overflows if the thread count changes."""
    random = np.random.default_rng(0)
    columns = random.random((3000, 60)) * (random.random((3000, 60)) < 0.05)
    training = TrainingSet(columns, columns[:, :10].sum(axis=1) > 0.2)

    def fit_and_predict(prediction_count):
        trees = fit_trees(training, TreeSettings(rounds=2, learning_rate=0.1, max_depth=3))
        for _ in range(prediction_count):
            trees.predict_raw(columns[:50])
        trees.compute_contributions(columns[:50])
        return trees.text

    assert len(set(map_on_threads(fit_and_predict, list(range(7)) * 30, threads=4))) == 1


def test_many_rows_are_predicted_as_they_are_one_batch_at_a_time():
    cases = make_cases()
    trees = fit_trees(cases, TREES)
    many = np.tile(cases.columns, (20, 1))
    assert np.array_equal(trees.predict_raw(many), np.tile(trees.predict_raw(cases.columns), 20))
    assert np.allclose(trees.compute_contributions(many), np.tile(trees.compute_contributions(cases.columns), (20, 1)))
