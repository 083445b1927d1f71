"""Known wrong answers. A hint must be true of any code that gives the same outputs."""

import numpy as np
from solution import gaussian_weights, leave_one_out_error, lwr_predict, weighted_least_squares

from grader import mistake


def squared_distances(X, x_query):
    return np.sum((X - x_query) ** 2, axis=1)


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


@mistake(of="gaussian_weights")
def bandwidth_not_squared(X, x_query, tau):
    """Your exponent has tau where it should have τ². A squared distance needs a squared bandwidth."""
    return gaussian_weights(X, x_query, np.sqrt(tau))


@mistake(of="gaussian_weights")
def bandwidth_ignored(X, x_query, tau):
    """Your weights are those for a bandwidth of 1, whatever tau is. Use the tau that is passed in."""
    return gaussian_weights(X, x_query, 1)


@mistake(of="gaussian_weights")
def distance_not_squared(X, x_query, tau):
    """You use the distance itself, which gives a sharp peak. The bell needs the squared distance."""
    return np.exp(-np.sqrt(squared_distances(X, x_query)) / (2 * tau**2))


@mistake(of="gaussian_weights")
def half_left_out(X, x_query, tau):
    """Your exponent is twice too large, so the bell is too narrow. Its denominator has a 2 in it."""
    return gaussian_weights(X, x_query, tau) ** 2


@mistake(of="gaussian_weights")
def two_squared_as_well(X, x_query, tau):
    """Your exponent is half of what it should be. Is the 2 squared along with tau?"""
    return np.exp(-squared_distances(X, x_query) / (2 * tau) ** 2)


@mistake(of="gaussian_weights")
def times_squared_bandwidth(X, x_query, tau):
    """You multiply by τ² where you should divide. Python reads `a / 2 * b` as `(a / 2) * b`."""
    return gaussian_weights(X, x_query, 1 / tau)


@mistake(of="gaussian_weights")
def far_points_favoured(X, x_query, tau):
    """Your weights grow with the distance. Check the sign in the exponent."""
    return 1 / gaussian_weights(X, x_query, tau)


@mistake(of="gaussian_weights")
def weights_normalised(X, x_query, tau):
    """Your weights are scaled to add up to 1. Leave them unscaled: a point at the query has weight 1."""
    return gaussian_weights(X, x_query, tau) / gaussian_weights(X, x_query, tau).sum()


@mistake(of="gaussian_weights")
def gaussian_density(X, x_query, tau):
    """You include the constant of a Gaussian density. Weights have none: a point at the query has weight
    1."""
    return gaussian_weights(X, x_query, tau) / (np.sqrt(2 * np.pi) * tau)


@mistake(of="gaussian_weights")
def first_feature_only(X, x_query, tau):
    """Your distance uses only the first feature. All d features count."""
    return gaussian_weights(X[:, :1], x_query[:1], tau)


@mistake(of="gaussian_weights")
def differences_summed_then_squared(X, x_query, tau):
    """You add the differences over the features and then square, so they can cancel. Square each one
    first."""
    return np.exp(-(np.sum(X - x_query, axis=1) ** 2) / (2 * tau**2))


@mistake(of="gaussian_weights")
def city_block_distance(X, x_query, tau):
    """Your distance adds the sizes of the differences. The Euclidean distance comes from their squares."""
    return np.exp(-(np.sum(np.abs(X - x_query), axis=1) ** 2) / (2 * tau**2))


@mistake(of="gaussian_weights")
def mean_over_features(X, x_query, tau):
    """You average the squared differences over the features. A squared distance is their sum."""
    return gaussian_weights(X, x_query, tau * np.sqrt(X.shape[1]))


@mistake(of="gaussian_weights")
def weight_for_each_feature(X, x_query, tau):
    """You give a weight to every entry of X. Each row has one distance, which takes in all its features."""
    return np.exp(-((X - x_query) ** 2) / (2 * tau**2))


@mistake(of="gaussian_weights")
def one_distance_for_all(X, x_query, tau):
    """You add up over the whole table, and get one number. Each row needs its own distance: give an axis."""
    return np.prod(gaussian_weights(X, x_query, tau))


@mistake(of="weighted_least_squares")
def weights_ignored(X, y, weights):
    """You return the ordinary least-squares fit: the weights have no effect on it."""
    return weighted_least_squares(X, y, np.ones(len(y)))


@mistake(of="weighted_least_squares")
def weights_applied_twice(X, y, weights):
    """Your weights act twice. Scaling a row by w scales its squared error by w²."""
    return weighted_least_squares(X, y, weights**2)


@mistake(of="weighted_least_squares")
def root_of_weights(X, y, weights):
    """Your fit uses the square roots of the weights. Roots are for scaling the rows; the normal equations
    take the weights themselves."""
    return weighted_least_squares(X, y, np.sqrt(weights))


@mistake(of="weighted_least_squares")
def right_side_unweighted(X, y, weights):
    """The weights are missing from the side of the normal equations that has y. Both sides need them."""
    return np.linalg.solve(X.T * weights @ X, X.T @ y)


@mistake(of="weighted_least_squares")
def left_side_unweighted(X, y, weights):
    """You weight the targets only, and fit an ordinary line to them. The XᵀX side needs the weights too."""
    return np.linalg.solve(X.T @ X, X.T * weights @ y)


@mistake(of="weighted_least_squares")
def targets_not_scaled(X, y, weights):
    """You scale the rows of X by the roots of the weights, but not y. A target must be scaled with its
    row."""
    return np.linalg.pinv(X * np.sqrt(weights)[:, None]) @ y


@mistake(of="weighted_least_squares")
def adds_an_intercept(X, y, weights):
    """You add a column of ones, so theta has one entry too many. In this function, use X as given."""
    roots = np.sqrt(weights)
    return np.linalg.pinv(with_ones(X) * roots[:, None]) @ (y * roots)


@mistake(of="weighted_least_squares")
def fitted_values(X, y, weights):
    """You return the fitted values Xθ. Return the coefficients theta."""
    return X @ weighted_least_squares(X, y, weights)


@mistake(of="weighted_least_squares")
def theta_as_a_column(X, y, weights):
    """Your numbers are right, but they stand in a column of shape (d, 1). Return shape (d,)."""
    return weighted_least_squares(X, y, weights)[:, None]


def local_lines(X, y, X_query, weigh):
    """Each query's theta, intercept first, where `weigh` gives a query's weights."""
    return np.array([weighted_least_squares(with_ones(X), y, weigh(query)) for query in X_query])


def local_heights(X, y, X_query, weigh):
    return np.sum(with_ones(X_query) * local_lines(X, y, X_query, weigh), axis=1)


@mistake(of="lwr_predict")
def no_intercept(X, y, X_query, tau):
    """Your local lines all pass through the origin. X has no column of ones: each fit needs an intercept."""
    return [query @ weighted_least_squares(X, y, gaussian_weights(X, query, tau)) for query in X_query]


@mistake(of="lwr_predict")
def weighted_average(X, y, X_query, tau):
    """You return a weighted average of y, which is a local constant. Fit a local line, with a slope too."""
    return [np.average(y, weights=gaussian_weights(X, query, tau)) for query in X_query]


@mistake(of="lwr_predict")
def one_global_line(X, y, X_query, tau):
    """Your predictions lie on the ordinary least-squares line. Do the weights reach the fit?"""
    return local_heights(X, y, X_query, lambda query: np.ones(len(y)))


@mistake(of="lwr_predict")
def first_line_reused(X, y, X_query, tau):
    """You use the first query's line for every query. Each one needs its own weights and its own fit."""
    return local_heights(X, y, X_query, lambda query: gaussian_weights(X, X_query[0], tau))


@mistake(of="lwr_predict")
def prediction_ignores_bandwidth(X, y, X_query, tau):
    """Your predictions are those for a bandwidth of 1, whatever tau is. Does tau reach the weights?"""
    return lwr_predict(X, y, X_query, 1)


@mistake(of="lwr_predict")
def neighbourhood_too_narrow(X, y, X_query, tau):
    """Your fits use the squares of the right weights. Either the weights are applied twice, or the 2 is
    missing from their exponent."""
    return lwr_predict(X, y, X_query, tau / np.sqrt(2))


@mistake(of="lwr_predict")
def prediction_bandwidth_not_squared(X, y, X_query, tau):
    """The weights in your fits have tau in the exponent, where they should have τ²."""
    return lwr_predict(X, y, X_query, np.sqrt(tau))


@mistake(of="lwr_predict")
def height_at_the_origin(X, y, X_query, tau):
    """You return each local line's height at the origin. Read it off at the query."""
    return local_lines(X, y, X_query, lambda query: gaussian_weights(X, query, tau))[:, 0]


@mistake(of="lwr_predict")
def intercept_fitted_then_dropped(X, y, X_query, tau):
    """You fit an intercept, but leave it out of the prediction. The query needs its 1 as well."""
    return lwr_predict(X, y, X_query, tau) - height_at_the_origin(X, y, X_query, tau)


@mistake(of="lwr_predict")
def ones_at_different_ends(X, y, X_query, tau):
    """The 1 is at one end of your training rows, and at the other end of the query. The order must agree."""
    lines = local_lines(X, y, X_query, lambda query: gaussian_weights(X, query, tau))
    return np.sum(np.roll(with_ones(X_query), -1, axis=1) * lines, axis=1)


@mistake(of="lwr_predict")
def first_query_only(X, y, X_query, tau):
    """You return the prediction for the first query only. Is there a `return` inside your loop?"""
    return lwr_predict(X, y, X_query[:1], tau)


@mistake(of="lwr_predict")
def predicts_the_training_points(X, y, X_query, tau):
    """You predict at the training points. Predict at the rows of X_query."""
    return lwr_predict(X, y, X, tau)


@mistake(of="lwr_predict")
def fits_first_feature_only(X, y, X_query, tau):
    """Your predictions use only the first feature. With d features, fit a plane in all of them."""
    return lwr_predict(X[:, :1], y, X_query[:, :1], tau)


def left_out(X, y, tau):
    """Each point's prediction from the others."""
    return np.concatenate(
        [lwr_predict(np.delete(X, i, 0), np.delete(y, i), X[[i]], tau) for i in range(len(y))]
    )


@mistake(of="leave_one_out_error")
def nothing_left_out(X, y, tau):
    """You return the training error: each point helps to predict itself. Keep it out of its own fit."""
    return np.mean((y - lwr_predict(X, y, X, tau)) ** 2)


@mistake(of="leave_one_out_error")
def total_error(X, y, tau):
    """You return the sum of the squared errors. This exercise asks for their mean."""
    return leave_one_out_error(X, y, tau) * len(y)


@mistake(of="leave_one_out_error")
def root_mean_square(X, y, tau):
    """You return the square root of the mean squared error. No root is wanted here."""
    return np.sqrt(leave_one_out_error(X, y, tau))


@mistake(of="leave_one_out_error")
def divided_by_one_less(X, y, tau):
    """You divide by n - 1. Each fit uses n - 1 points, but there are n errors to average."""
    return leave_one_out_error(X, y, tau) * len(y) / (len(y) - 1)


@mistake(of="leave_one_out_error")
def absolute_errors(X, y, tau):
    """You average the sizes of the errors. Average their squares."""
    return np.mean(np.abs(y - left_out(X, y, tau)))


@mistake(of="leave_one_out_error")
def square_of_the_mean(X, y, tau):
    """You average the errors and then square, so errors of opposite sign cancel. Square each one first."""
    return np.mean(y - left_out(X, y, tau)) ** 2


@mistake(of="leave_one_out_error")
def every_target_with_every_prediction(X, y, tau):
    """You compare every target with every prediction. A list of one-element arrays has shape (n, 1), and
    against (n,) that broadcasts to (n, n)."""
    return np.mean((y - left_out(X, y, tau)[:, None]) ** 2)


@mistake(of="leave_one_out_error")
def last_error_only(X, y, tau):
    """Only the last point's error reaches your result. Does your loop overwrite the total, and not add to
    it?"""
    return (y - left_out(X, y, tau))[-1] ** 2 / len(y)


@mistake(of="leave_one_out_error")
def error_ignores_bandwidth(X, y, tau):
    """Your error is the one for a bandwidth of 1, whatever tau is. Pass tau on to the predictions."""
    return leave_one_out_error(X, y, 1)


def errors(X, y, taus):
    return [leave_one_out_error(X, y, tau) for tau in taus]


@mistake(of="select_bandwidth")
def position_of_the_best(X, y, taus):
    """You return the position of the best bandwidth in taus. Return the bandwidth itself."""
    return np.argmin(errors(X, y, taus))


@mistake(of="select_bandwidth")
def least_error(X, y, taus):
    """You return the least error. Return the bandwidth that achieves it."""
    return min(errors(X, y, taus))


@mistake(of="select_bandwidth")
def worst_bandwidth(X, y, taus):
    """You pick the bandwidth with the greatest error. Check the direction of your comparison."""
    return taus[np.argmax(errors(X, y, taus))]


@mistake(of="select_bandwidth")
def smallest_bandwidth(X, y, taus):
    """You always pick the smallest bandwidth. Are you comparing the bandwidths themselves, or errors in which
    each point helps to predict itself?"""
    return min(taus)


@mistake(of="select_bandwidth")
def largest_bandwidth(X, y, taus):
    """You always pick the largest bandwidth. The choice should depend on each one's leave-one-out error."""
    return max(taus)


@mistake(of="select_bandwidth")
def first_bandwidth(X, y, taus):
    """You always pick the first candidate. Does each error use its own tau, and can a later candidate ever
    replace the best so far?"""
    return taus[0]


@mistake(of="select_bandwidth")
def last_bandwidth(X, y, taus):
    """You always pick the last candidate. Do you update the least error so far, and return the best tau and
    not the loop's last one?"""
    return taus[-1]
