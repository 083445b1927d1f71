"""The references for Bayes' theorem agree with exact arithmetic, and with code that we did not write."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose
from references.solution import load
from scipy import special, stats
from sklearn.naive_bayes import MultinomialNB

ours = load("bayes_urn")
boxes = arrays(int, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=5), elements=st.integers(1, 30))


def naive_bayes(counts):
    """Scikit-learn's model of these boxes, with its prior and likelihood. Box b has weight b + 1."""
    prior = special.softmax(np.log1p(np.arange(len(counts))))
    model = MultinomialNB(alpha=0, force_alpha=True, class_prior=prior).fit(counts, range(len(counts)))
    return model, prior, np.exp(model.feature_log_prob_)


def test_the_two_answers_follow_from_the_red_and_blue_boxes():
    prior = np.array([Fraction(2, 5), Fraction(3, 5)])
    likelihood = ours.likelihood_from_counts(np.array([[2, 6], [3, 1]]) * Fraction(1))
    assert ours.evidence(prior, likelihood)[0] == Fraction(11, 20) == pytest.approx(ours.p_green)
    assert (
        ours.posterior(prior, likelihood, 1)[1] == Fraction(1, 3) == pytest.approx(ours.p_blue_given_orange)
    )


@given(boxes)
def test_one_draw_agrees_with_naive_bayes(counts):
    model, prior, likelihood = naive_bayes(counts)
    single_balls = np.eye(counts.shape[1])
    joint = np.exp(model.predict_joint_log_proba(single_balls))
    assert_allclose(ours.likelihood_from_counts(counts), likelihood)
    assert_allclose(ours.evidence(prior, likelihood), joint.sum(axis=1))
    for colour, expected in enumerate(model.predict_proba(single_balls)):
        assert_allclose(ours.posterior(prior, likelihood, colour), expected)


@given(boxes, st.sampled_from([1, 7, 2000]))
def test_many_draws_agree_with_naive_bayes(counts, draws):
    model, prior, likelihood = naive_bayes(counts)
    colours = np.random.default_rng(draws).choice(counts.shape[1], draws, p=likelihood[0])
    (expected,) = model.predict_proba([np.bincount(colours, minlength=counts.shape[1])])
    assert_allclose(ours.posterior_after_draws(prior, likelihood, colours), expected, atol=1e-12)


def test_simulated_trials_pass_scipys_tests_of_fit_and_independence():
    _, prior, likelihood = naive_bayes(np.array([[6, 3, 1], [2, 5, 9]]))
    trials = ours.simulate_draws(prior, likelihood, 50_000, np.random.default_rng(0))
    cells = np.ravel_multi_index(trials.T, likelihood.shape)
    assert stats.chisquare(np.bincount(cells), 50_000 * (prior[:, None] * likelihood).ravel()).pvalue > 1e-3
    neighbours = stats.contingency.crosstab(cells[0::2], cells[1::2]).count
    assert stats.chi2_contingency(neighbours).pvalue > 1e-3
