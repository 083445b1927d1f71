"""Known wrong answers. Each docstring is the hint for any answer that behaves the same way."""

import numpy as np

from grader import mistake


def product_of_marginals(joint):
    return np.outer(joint.sum(axis=1), joint.sum(axis=0))


def gaps(joint):
    return np.abs(joint - product_of_marginals(joint))


@mistake(of="joint_from_counts")
def over_number_of_cells(counts):
    """You divide by the number of cells. N is the number of trials: what do the counts add up to?"""
    return counts / counts.size


@mistake(of="joint_from_counts")
def over_row_sums(counts):
    """Each of your rows sums to 1, which makes it P(y | x). In a joint distribution the whole table sums
    to 1."""
    return counts / counts.sum(axis=1, keepdims=True)


@mistake(of="joint_from_counts")
def over_column_sums(counts):
    """Each of your columns sums to 1, which makes it P(x | y). You need one total for the whole table.
    Python's own sum, given a table, only adds its rows together."""
    return counts / sum(counts)


@mistake(of="joint_from_counts")
def whole_numbers(counts):
    """Every entry is 0. Fractions vanish when they are divided with // or stored in an array of integers,
    such as a copy of counts."""
    return counts // counts.sum()


@mistake(of="joint_from_counts")
def over_largest_count(counts):
    """Your largest entry is 1. It is the sum of all the entries that should be 1."""
    return counts / counts.max()


@mistake(of="joint_from_counts")
def over_number_of_rows(counts):
    """You divide by the number of rows. N is the number of trials: what do the counts add up to?"""
    return counts / len(counts)


@mistake(of="joint_from_counts")
def over_a_hundred(counts):
    """You always divide by 100. That was N for the class in the lesson, but each table has its own total."""
    return counts / 100


@mistake(of="joint_from_counts")
def percentages(counts):
    """Your entries add up to 100. Probabilities are fractions of 1, not percentages."""
    return 100 * counts / counts.sum()


@mistake(of="joint_from_counts")
def still_counts(counts):
    """These are still the counts. A probability is a count's share of all the trials."""
    return counts


@mistake(of="marginal_x")
def sums_out_x(joint):
    """This is P(y): one total for each column. To keep x, it is y that must be summed away."""
    return joint.sum(axis=0)


@mistake(of="marginal_x")
def row_means(joint):
    """You average each row. The cells of a row are separate ways for that x to happen, so they add up."""
    return joint.mean(axis=1)


@mistake(of="marginal_x")
def total_for_x(joint):
    """You get the total of the whole table, which is always 1. Keep a separate total for each x."""
    return joint.sum()


@mistake(of="marginal_x")
def x_as_a_column(joint):
    """The numbers are right, but they form an (m, 1) column. Return a flat array of shape (m,)."""
    return joint.sum(axis=1, keepdims=True)


@mistake(of="marginal_x")
def row_maxima(joint):
    """You keep only the largest cell of each row. Every value of y contributes to P(x)."""
    return joint.max(axis=1)


@mistake(of="marginal_x")
def first_column(joint):
    """This is the first column alone. P(x) gathers the probability from every value of y."""
    return joint[:, 0]


@mistake(of="marginal_x")
def two_columns_only(joint):
    """Only the first two columns are counted. A table may have any number of them."""
    return joint[:, 0] + joint[:, 1]


@mistake(of="marginal_y")
def sums_out_y(joint):
    """This is P(x): one total for each row. To keep y, it is x that must be summed away."""
    return joint.sum(axis=1)


@mistake(of="marginal_y")
def column_means(joint):
    """You average each column. Its cells are separate ways for that y to happen, so they add up."""
    return joint.mean(axis=0)


@mistake(of="marginal_y")
def total_for_y(joint):
    """You get the total of the whole table, which is always 1. Keep a separate total for each y."""
    return joint.sum()


@mistake(of="marginal_y")
def y_as_a_row(joint):
    """The numbers are right, but they form a (1, n) table. Return a flat array of shape (n,)."""
    return joint.sum(axis=0, keepdims=True)


@mistake(of="marginal_y")
def column_maxima(joint):
    """You keep only the largest cell of each column. Every value of x contributes to P(y)."""
    return joint.max(axis=0)


@mistake(of="marginal_y")
def first_row(joint):
    """This is the first row alone. P(y) gathers the probability from every value of x."""
    return joint[0]


@mistake(of="marginal_y")
def two_rows_only(joint):
    """Only the first two rows are counted. A table may have any number of them."""
    return joint[0] + joint[1]


@mistake(of="conditional_y_given_x")
def x_given_y(joint):
    """Your columns sum to 1, so this is P(x | y). When x is given, the world shrinks to one row."""
    return joint / joint.sum(axis=0)


@mistake(of="conditional_y_given_x")
def divides_along_columns(joint):
    """P(x) is being matched with the columns: cell [i, j] is divided by the total of row j, not of row i.
    Check how the two shapes line up."""
    return joint / joint.sum(axis=1)


@mistake(of="conditional_y_given_x")
def divides_rows_by_p_y(joint):
    """Row i is divided by the total of column i. The denominator should be the probability of what is
    given, which is x."""
    return joint / joint.sum(axis=0)[:, None]


@mistake(of="conditional_y_given_x")
def still_the_joint(joint):
    """This is still the joint distribution, in which the whole table sums to 1. Each row needs its own
    denominator."""
    return joint / joint.sum()


@mistake(of="conditional_y_given_x")
def multiplies_by_p_x(joint):
    """You multiply by P(x). Conditioning scales each row up, until it sums to 1."""
    return joint * joint.sum(axis=1, keepdims=True)


@mistake(of="conditional_y_given_x")
def conditional_transposed(joint):
    """The numbers are right, but the table is transposed. Keep a row for each x."""
    return joint.T / joint.sum(axis=1)


@mistake(of="conditional_y_given_x")
def over_row_means(joint):
    """Each of your rows averages 1. It should add up to 1."""
    return joint / joint.mean(axis=1, keepdims=True)


@mistake(of="conditional_y_given_x")
def overwrites_the_joint(joint):
    """The result is right, but the caller's joint table has been overwritten. Build a new array: /= and
    assigning to cells both change the original."""
    joint /= joint.sum(axis=1, keepdims=True)
    return joint


@mistake(of="joint_from_conditional")
def multiplies_along_columns(p_y_given_x, p_x):
    """P(x) is being matched with the columns: cell [i, j] is weighted by p_x[j]. Each row belongs to one x,
    so check how the two shapes line up."""
    return p_y_given_x * p_x


@mistake(of="joint_from_conditional")
def sums_the_products(p_y_given_x, p_x):
    """This is P(y): the products have been summed over x, as a matrix product does. The joint distribution
    keeps each product in its own cell."""
    return p_x @ p_y_given_x


@mistake(of="joint_from_conditional")
def divides_by_p_x(p_y_given_x, p_x):
    """You divide by P(x). Dividing leads from the joint to the conditional, and this is the way back."""
    return p_y_given_x / p_x[:, None]


@mistake(of="joint_from_conditional")
def joint_transposed(p_y_given_x, p_x):
    """The numbers are right, but the table is transposed. Keep a row for each x."""
    return p_y_given_x.T * p_x


@mistake(of="joint_from_conditional")
def equally_likely_rows(p_y_given_x, p_x):
    """Every row gets the same weight, whatever p_x says. A likelier x should hold more of the probability."""
    return p_y_given_x / p_y_given_x.sum()


@mistake(of="joint_from_conditional")
def still_the_conditional(p_y_given_x, p_x):
    """Each row still sums to 1, as in the conditional table. Row i of the joint should sum to P(x_i)."""
    return p_y_given_x


@mistake(of="joint_from_conditional")
def assumes_independence(p_y_given_x, p_x):
    """This is P(x) P(y), which is the joint only for independent variables. The product rule uses
    P(y | x)."""
    return np.outer(p_x, p_x @ p_y_given_x)


@mistake(of="joint_from_conditional")
def overwrites_the_conditional(p_y_given_x, p_x):
    """The result is right, but the caller's conditional table has been overwritten. Build a new array: *=
    and assigning to cells both change the original."""
    p_y_given_x *= p_x[:, None]
    return p_y_given_x


@mistake(of="are_independent")
def always_independent(joint, tol=1e-9):
    """You say True for every table. Compare each cell with P(x) P(y), and take the size of each gap before
    you combine them: with their signs, the gaps always cancel."""
    return abs((joint - product_of_marginals(joint)).sum()) <= tol


@mistake(of="are_independent")
def never_independent(joint, tol=1e-9):
    """You say False even for independent tables. Cell [i, j] should be compared with P(x_i) times P(y_j),
    allowing for rounding."""
    return False


@mistake(of="are_independent")
def answers_the_opposite(joint, tol=1e-9):
    """Your answers are the wrong way round. Independent means that the gaps are small."""
    return gaps(joint).max() > tol


@mistake(of="are_independent")
def some_cells_suffice(joint, tol=1e-9):
    """You accept a table in which only some cells fit. Every cell must, so do not say True until you have
    seen them all."""
    return (gaps(joint) <= tol).any()


@mistake(of="are_independent")
def signed_gaps(joint, tol=1e-9):
    """A cell that lies too far below P(x) P(y) slips through. A gap counts in either direction."""
    return (joint - product_of_marginals(joint)).max() <= tol


@mistake(of="are_independent")
def signed_gaps_reversed(joint, tol=1e-9):
    """A cell that lies too far above P(x) P(y) slips through. A gap counts in either direction."""
    return (product_of_marginals(joint) - joint).max() <= tol


@mistake(of="are_independent")
def ignores_tol(joint, tol=1e-9):
    """You reject a table in which every cell is within tol. Is tol itself what you hold each gap against?"""
    return np.allclose(joint, product_of_marginals(joint))


@mistake(of="are_independent")
def stricter_than_tol(joint, tol=1e-9):
    """You reject tables in which every cell is within tol. Hold each cell's own gap against tol, without
    adding the gaps up or rescaling them."""
    return gaps(joint).sum() <= tol


@mistake(of="are_independent")
def marginals_swapped(joint, tol=1e-9):
    """Your table of products does not line up with the joint. It needs a row for each x and a column for
    each y, with P(x_i) P(y_j) in cell [i, j]."""
    return np.abs(joint - product_of_marginals(joint).T).max() <= tol
