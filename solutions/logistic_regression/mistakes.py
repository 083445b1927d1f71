"""Known wrong answers. A hint must be true of any code that gives the same outputs."""

import math

import numpy as np
from solution import gradient, log_likelihood, predict, predict_proba, sigmoid

from grader import mistake


@mistake(of="sigmoid")
def falling_curve(z):
    """Your curve falls where it should rise. Check the sign in the exponent."""
    return sigmoid(-z)


@mistake(of="sigmoid")
def denominator_without_brackets(z):
    """You return 1 + exp(-z), which is above 1. The 1 must be divided by that whole sum: check the
    brackets."""
    return 1 + np.exp(-z)


@mistake(of="sigmoid")
def minus_in_denominator(z):
    """Your values leave the range from 0 to 1. The two terms of the denominator should be added."""
    return 1 / (1 - np.exp(-z))


@mistake(of="sigmoid")
def odds(z):
    """You return exp(z), which is the odds and has no upper limit. How do odds become a probability?"""
    return np.exp(z)


@mistake(of="sigmoid")
def tanh_not_halved(z):
    """Your curve is twice as steep as it should be: it is g(2z). If you use tanh, check its argument."""
    return (1 + np.tanh(z)) / 2


@mistake(of="sigmoid")
def slope_of_sigmoid(z):
    """You return the slope of the sigmoid, a bump that peaks at 1/4, and not the sigmoid itself."""
    return sigmoid(z) * sigmoid(-z)


@mistake(of="sigmoid")
def infinity_over_infinity(z):
    """Large positive z gives nan: exp(z) overflows, and inf / inf is not a number. Which equal form of the
    sigmoid avoids that?"""
    return np.exp(z) / (1 + np.exp(z))


@mistake(of="sigmoid")
def numbers_only(z):
    """Your function handles one number but not an array. Functions from `math`, and `float`, take one number
    at a time; NumPy's work entry by entry."""
    return 1 / (1 + math.exp(-z))


@mistake(of="sigmoid")
def clipped_early(z):
    """Your curve stops changing beyond |z| = 10, where the true one is still 0.00005 from its limit. Do not
    cut z off so early."""
    return sigmoid(np.clip(z, -10, 10))


@mistake(of="predict_proba")
def raw_scores(theta, X):
    """You return the scores θᵀx, which can be any real number. What turns a score into a probability?"""
    return X @ theta


@mistake(of="predict_proba")
def probability_of_class_zero(theta, X):
    """You return the probability of class 0. A high score should mean a high probability: check the signs."""
    return 1 - predict_proba(theta, X)


@mistake(of="predict_proba")
def classes_for_probabilities(theta, X):
    """You return classes, 0 or 1. This exercise asks for the probabilities, before any rounding."""
    return predict(theta, X)


@mistake(of="predict_proba")
def products_not_summed(theta, X):
    """You give a probability for every entry of X. An example has one score: the products of its features
    with theta, added up. `*` does not add them."""
    return sigmoid(X * theta)


@mistake(of="predict_proba")
def sigmoid_before_product(theta, X):
    """You apply the sigmoid to the features and then combine them. Form the score first."""
    return sigmoid(X) @ theta


@mistake(of="predict_proba")
def sigmoid_twice(theta, X):
    """Your values all lie between 0.5 and 0.73, because the sigmoid is applied twice."""
    return sigmoid(predict_proba(theta, X))


@mistake(of="predict_proba")
def normalised_over_examples(theta, X):
    """Your probabilities are scaled to add up to 1 over the examples. Each example is a question of its own,
    so they need not."""
    return predict_proba(theta, X) / predict_proba(theta, X).sum()


@mistake(of="predict_proba")
def first_column_taken_for_ones(theta, X):
    """You treat theta[0] as an intercept, whatever the first column holds. X is used as given, and need not
    start with a column of ones."""
    return sigmoid(theta[0] + X[:, 1:] @ theta[1:])


@mistake(of="predict_proba")
def first_column_dropped(theta, X):
    """Your scores leave out theta[0] and the first column of X. Every column counts."""
    return sigmoid(X[:, 1:] @ theta[1:])


@mistake(of="log_likelihood")
def loss_for_likelihood(theta, X, y):
    """Your sign is reversed. The logarithm of a probability is never positive; its negative is the loss."""
    return -log_likelihood(theta, X, y)


@mistake(of="log_likelihood")
def mean_log_likelihood(theta, X, y):
    """You return the mean over the examples. The logarithm of a product is the sum of the logarithms."""
    return log_likelihood(theta, X, y) / len(y)


@mistake(of="log_likelihood")
def log_loss(theta, X, y):
    """You return the log loss, which is negated and averaged. The log-likelihood is a plain sum, below 0."""
    return -log_likelihood(theta, X, y) / len(y)


@mistake(of="log_likelihood")
def likelihood_without_log(theta, X, y):
    """You return the likelihood itself, a product of probabilities. The exercise asks for its logarithm."""
    return np.exp(log_likelihood(theta, X, y))


@mistake(of="log_likelihood")
def ones_only(theta, X, y):
    """Only the examples with label 1 count in your sum. What probability does the model give to a label 0?"""
    return -y @ np.logaddexp(0, -X @ theta)


@mistake(of="log_likelihood")
def labels_swapped(theta, X, y):
    """You score each example by the probability of the label that it does not have. Which of h and 1 - h
    belongs to y = 1, and does your h rise with the score?"""
    return log_likelihood(theta, X, 1 - y)


@mistake(of="log_likelihood")
def second_term_subtracted(theta, X, y):
    """The examples with label 0 enter your sum with the wrong sign. Every example adds a log-probability."""
    return -y @ np.logaddexp(0, -X @ theta) + (1 - y) @ np.logaddexp(0, X @ theta)


@mistake(of="log_likelihood")
def terms_not_summed(theta, X, y):
    """You return one term for each example. The log-likelihood of all the data is a single number."""
    return y * (X @ theta) - np.logaddexp(0, X @ theta)


@mistake(of="log_likelihood")
def every_label_with_every_score(theta, X, y):
    """Your sum pairs every label with every example's probability. That happens when shapes (n, 1) and (n,)
    meet, and broadcast to (n, n)."""
    return np.sum(y[:, None] * (X @ theta) - np.logaddexp(0, X @ theta))


@mistake(of="log_likelihood")
def log_of_rounded_probability(theta, X, y):
    """Your formula is right on paper, but for a large score h rounds to exactly 0 or 1, and log(0) is -inf.
    Work from the scores, without forming h: see "When the computer rounds"."""
    h = 1 / (1 + np.exp(-X @ theta))
    return np.sum(y * np.log(h) + (1 - y) * np.log(1 - h))


@mistake(of="log_likelihood")
def log_of_the_chosen_probability(theta, X, y):
    """A confident wrong prediction gives -inf, because the probability of its label rounds to 0. Its
    logarithm is an ordinary number: find it from the score, as in "When the computer rounds"."""
    h = 1 / (1 + np.exp(-X @ theta))
    return np.sum(np.log(np.where(y == 1, h, 1 - h)))


@mistake(of="log_likelihood")
def clipped_probability(theta, X, y):
    """Keeping h away from 0 and 1 caps the cost of a confident error at about 35, when it should grow with
    the score. Work from the scores, without forming h: see "When the computer rounds"."""
    h = np.clip(predict_proba(theta, X), 1e-15, 1 - 1e-15)
    return np.sum(y * np.log(h) + (1 - y) * np.log(1 - h))


@mistake(of="log_likelihood")
def padded_logarithm(theta, X, y):
    """A tiny floor under the probabilities hides log(0), but then a score that is wrong by 800 costs no more
    than one that is wrong by 50. Work from the scores: see "When the computer rounds"."""
    h = predict_proba(theta, X)
    return np.sum(y * np.log(h + 1e-12) + (1 - y) * np.log(1 - h + 1e-12))


@mistake(of="log_likelihood")
def overflowing_softplus(theta, X, y):
    """Your result is right until exp of a score overflows, beyond about 709. For large t, log(1 + exp(t)) is
    close to t: how can you compute it without forming exp(t)?"""
    return np.sum(y * (X @ theta) - np.log(1 + np.exp(X @ theta)))


@mistake(of="gradient")
def downhill(theta, X, y):
    """Your gradient points downhill. We are maximising the log-likelihood: check the order of y and h."""
    return -gradient(theta, X, y)


@mistake(of="gradient")
def mean_gradient(theta, X, y):
    """You divide by the number of examples. The log-likelihood is a sum, and so is its gradient."""
    return gradient(theta, X, y) / len(y)


@mistake(of="gradient")
def gradient_of_log_loss(theta, X, y):
    """You give the gradient of the log loss, which is negated and averaged. Ours is a sum, and points
    uphill."""
    return -gradient(theta, X, y) / len(y)


@mistake(of="gradient")
def error_of_the_score(theta, X, y):
    """You compare the labels with the raw scores, as in linear regression. Compare them with
    probabilities."""
    return X.T @ (y - X @ theta)


@mistake(of="gradient")
def error_of_the_class(theta, X, y):
    """You compare the labels with predicted classes, 0 or 1. The gradient needs the probabilities."""
    return X.T @ (y - predict(theta, X))


@mistake(of="gradient")
def slope_not_cancelled(theta, X, y):
    """Your terms have an extra factor h(1 - h). Go through the chain rule again: the sigmoid's slope
    cancels."""
    h = predict_proba(theta, X)
    return X.T @ ((y - h) * h * (1 - h))


@mistake(of="gradient")
def error_of_class_zero(theta, X, y):
    """You compare the labels with the probability of class 0. Does your h rise with the score?"""
    return X.T @ (y - predict_proba(-theta, X))


@mistake(of="gradient")
def pulls_not_summed(theta, X, y):
    """You return each example's pull separately. Add them up, to get one number for each entry of theta."""
    return X * (y - predict_proba(theta, X))[:, None]


@mistake(of="gradient")
def summed_over_features(theta, X, y):
    """You add everything into one number. Sum over the examples only: each entry of theta has its own
    slope."""
    return gradient(theta, X, y).sum()


@mistake(of="gradient")
def errors_only(theta, X, y):
    """You return the errors y - h. Each must still be multiplied by its example's features, and added up."""
    return y - predict_proba(theta, X)


def climb(X, y, rate, steps, start=0.0, direction=gradient):
    theta = np.full(X.shape[1], start)
    for _ in range(steps):
        theta = theta + rate * direction(theta, X, y)
    return theta


@mistake(of="fit_logistic")
def descent(X, y, learning_rate, steps):
    """Your steps go downhill, so the fit gets worse. Check the signs of the update and of the gradient."""
    return climb(X, y, -learning_rate, steps)


@mistake(of="fit_logistic")
def mean_step(X, y, learning_rate, steps):
    """Your steps are n times too small. Use the gradient summed over the examples, not its mean."""
    return climb(X, y, learning_rate / len(y), steps)


@mistake(of="fit_logistic")
def one_step_short(X, y, learning_rate, steps):
    """Your result is one step short. Count how often the update runs before theta is returned."""
    return climb(X, y, learning_rate, steps - 1)


@mistake(of="fit_logistic")
def one_step_over(X, y, learning_rate, steps):
    """You take one step too many. With steps = 0, theta should still be all zeros."""
    return climb(X, y, learning_rate, steps + 1)


@mistake(of="fit_logistic")
def single_step(X, y, learning_rate, steps):
    """Your result is that of a single step. Is the loop missing, or does it restart from zeros each
    time?"""
    return climb(X, y, learning_rate, min(steps, 1))


@mistake(of="fit_logistic")
def returns_inside_the_loop(X, y, learning_rate, steps):
    """You return after the first step, and return nothing if there is none. Check the indentation of your
    `return`."""
    return climb(X, y, learning_rate, 1) if steps else None


@mistake(of="fit_logistic")
def stops_when_steps_are_small(X, y, learning_rate, steps):
    """You stop early when a step is tiny. That may only mean a small learning rate: take all the steps."""
    first = climb(X, y, learning_rate, min(steps, 1))
    return first if np.linalg.norm(first) < 1e-4 else climb(X, y, learning_rate, steps)


@mistake(of="fit_logistic")
def stale_gradient(X, y, learning_rate, steps):
    """Every one of your steps uses the gradient at the start. It changes as theta moves: find it anew."""
    return climb(X, y, learning_rate * steps, 1)


@mistake(of="fit_logistic")
def starts_from_ones(X, y, learning_rate, steps):
    """Your theta starts from ones. Start from zeros."""
    return climb(X, y, learning_rate, steps, start=1.0)


@mistake(of="fit_logistic")
def rate_ignored(X, y, learning_rate, steps):
    """You add the whole gradient at each step: learning_rate has no effect."""
    return climb(X, y, 1, steps)


@mistake(of="fit_logistic")
def fits_a_line(X, y, learning_rate, steps):
    """Your steps compare the labels with raw scores, which fits a straight line. The sigmoid is missing."""
    return climb(X, y, learning_rate, steps, direction=error_of_the_score)


@mistake(of="fit_logistic")
def adds_an_intercept(X, y, learning_rate, steps):
    """You add a column of ones, so theta has one entry too many. Use X as given."""
    return climb(np.column_stack([np.ones(len(y)), X]), y, learning_rate, steps)


@mistake(of="fit_logistic")
def one_example_at_a_time(X, y, learning_rate, steps):
    """You update theta after each example. Here one step uses all the examples, at the same theta."""
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        for row, label in zip(X, y, strict=True):
            theta = theta + learning_rate * (label - sigmoid(row @ theta)) * row
    return theta


@mistake(of="predict")
def probabilities_for_classes(theta, X):
    """You return probabilities. Turn each into a decision, 0 or 1."""
    return predict_proba(theta, X)


@mistake(of="predict")
def classes_swapped(theta, X):
    """Your classes are the wrong way round. A positive score means that class 1 is the more probable."""
    return 1 - predict(theta, X)


@mistake(of="predict")
def score_against_one_half(theta, X):
    """You give class 0 to small positive scores. The threshold 1/2 is for probabilities: which score does it
    correspond to?"""
    return X @ theta > 0.5


@mistake(of="predict")
def always_one(theta, X):
    """You give class 1 to every example. A probability is always above 0: what should it be compared with?"""
    return predict_proba(theta, X) > 0


@mistake(of="predict")
def always_zero(theta, X):
    """You give class 0 to every example. Check the threshold, and note that converting a probability to an
    integer always rounds it down."""
    return predict_proba(theta, X).astype(int)


@mistake(of="predict")
def minus_one_for_zero(theta, X):
    """You label the classes -1 and 1. In this lesson they are 0 and 1."""
    return np.sign(X @ theta)


@mistake(of="predict")
def positions_of_ones(theta, X):
    """You return the positions of the examples in class 1. Return a label for every example."""
    return np.flatnonzero(predict(theta, X))
