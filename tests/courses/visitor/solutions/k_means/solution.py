# %% [markdown]
# # k-means
#
# Give each point to its nearest centre, move each centre to the mean of its points, and repeat.

# %%
import numpy as np


# %%
class KMeans:
    """Clusters found by taking `steps` rounds from the centres `start`, which is (k, d)."""

    def __init__(self, start, steps=10):
        self.start = start
        self.steps = steps

    def fit(self, X):
        """Set `self.centres`, (k, d), from the points X, (n, d), and return self.

        Each fit begins from `start`. Raise ValueError if there are fewer points than centres.
        """
        ### BEGIN SOLUTION
        if len(X) < len(self.start):
            raise ValueError("fewer points than centres")
        self.centres = self.start
        for _ in range(self.steps):
            labels = self.predict(X)
            self.centres = np.array([X[labels == j].mean(axis=0) for j in range(len(self.start))])
        return self
        ### END SOLUTION

    def predict(self, X):
        """The index of the centre nearest to each point, (n,)."""
        ### BEGIN SOLUTION
        return np.linalg.norm(X[:, None] - self.centres, axis=2).argmin(axis=1)
        ### END SOLUTION


# %%
def inertia(model, X):
    """The sum of the squared distances from each point to its centre in a fitted model."""
    ### BEGIN SOLUTION
    return np.sum((X - model.centres[model.predict(X)]) ** 2)
    ### END SOLUTION


# %%
points = np.array([[0.0, 0.0], [0.0, 1.0], [5.0, 5.0], [6.0, 5.0]])
model = KMeans(points[:2]).fit(points)
print(model.centres, inertia(model, points))
