# %% [markdown]
# # Five small functions
#
# Each function takes numpy arrays and leaves them as they are. The cell below each one tries it out.

# %%
import matplotlib.pyplot as plt
import numpy as np

hours = np.linspace(0, 8, 60)
marks = 35 + 6 * hours + np.random.default_rng(0).normal(0, 5, 60)

# %% [markdown]
# ## The logistic function
#
# $\sigma(z) = 1 / (1 + e^{-z})$ turns any number into a probability.


# %%
def sigmoid(z):
    """The logistic function of each entry of z, an array of shape (n,)."""
    ### BEGIN SOLUTION
    return 1 / (1 + np.exp(-z))
    ### END SOLUTION


# %%
plt.plot(hours - 4, sigmoid(hours - 4))
plt.show()

# %% [markdown]
# ## Standard scores
#
# Subtract the mean, and divide by the standard deviation.


# %%
def standardise(x):
    """x, of shape (n,), shifted and scaled to mean 0 and variance 1. The variance divides by n."""
    ### BEGIN SOLUTION
    centred = x - np.mean(x)
    return centred / np.std(x)
    ### END SOLUTION


# %%
print(standardise(marks))

# %% [markdown]
# ## The mean squared error
#
# $\frac{1}{n} \sum_i (y_i - \hat y_i)^2$ says how far predictions are from the truth.


# %%
def mean_squared_error(y, predicted):
    """The mean of the squared differences of two arrays of shape (n,)."""
    ### BEGIN SOLUTION
    misses = y - predicted
    return np.mean(misses**2)
    ### END SOLUTION


# %%
print(mean_squared_error(marks, 35 + 6 * hours))

# %% [markdown]
# ## The best line
#
# The line with the least squared error passes through the mean, with slope cov(x, y) / var(x).


# %%
def fit_line(x, y):
    """The array [intercept, slope] of the least-squares line through the points (x, y)."""
    ### BEGIN SOLUTION
    centred = x - np.mean(x)
    slope = centred @ y / (centred @ centred)
    return np.array([np.mean(y) - slope * np.mean(x), slope])
    ### END SOLUTION


# %%
plt.plot(hours, marks, ".")
plt.plot(hours, np.vander(hours, 2, increasing=True) @ fit_line(hours, marks))
plt.show()

# %% [markdown]
# ## Softmax
#
# Exponentiate each score, and divide by the total of its row.


# %%
def softmax(scores):
    """Each row of scores, of shape (n, k), as a probability distribution."""
    ### BEGIN SOLUTION
    powers = np.exp(scores)
    return powers / powers.sum(axis=1, keepdims=True)
    ### END SOLUTION


# %%
print(softmax(np.array([[1.0, 2.0, 3.0], [0.0, 0.0, 5.0]])))
