"""The references for tables of probabilities agree with code that we did not write."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose
from references.solution import load
from scipy.stats.contingency import expected_freq, margins
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import normalize
from statsmodels.stats.contingency_tables import Table

ours = load("sum_product_rules")
tables = arrays(
    int, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=5), elements=st.integers(1, 30)
)


@given(tables)
def test_the_joint_is_the_counts_scaled_to_unit_mass(counts):
    scaled = normalize(counts.reshape(1, -1), norm="l1").reshape(counts.shape)
    assert_allclose(ours.joint_from_counts(counts), scaled)


@given(tables)
def test_marginals_are_statsmodels_marginal_probabilities(counts):
    rows, columns = Table(counts).marginal_probabilities
    joint = ours.joint_from_counts(counts)
    assert_allclose(ours.marginal_x(joint), rows)
    assert_allclose(ours.marginal_y(joint), columns)


@given(tables)
def test_the_conditional_is_scikit_learns_row_normalisation(counts):
    assert_allclose(ours.conditional_y_given_x(counts / counts.sum()), normalize(counts, norm="l1"))


@given(tables)
def test_the_product_rule_rebuilds_the_joint_from_other_libraries_parts(counts):
    joint = counts / counts.sum()
    p_x = margins(joint)[0].ravel()
    assert_allclose(ours.joint_from_conditional(normalize(counts, norm="l1"), p_x), joint)


@given(tables)
def test_independence_is_zero_mutual_information(counts):
    for table in (counts, np.outer(counts[:, 0], counts[0])):
        no_information = mutual_info_score(None, None, contingency=table) < 1e-13
        assert ours.are_independent(table / table.sum()) == no_information


@given(tables)
def test_the_tolerance_is_the_largest_gap_from_scipys_expected_table(counts):
    joint = counts / counts.sum()
    gap = np.abs(joint - expected_freq(joint)).max()
    assert ours.are_independent(joint, gap + 1e-12)
    assert not ours.are_independent(joint, gap - 1e-12)
