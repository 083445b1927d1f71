import numpy as np
from solution import KMeans

from grader import mistake


@mistake(of="KMeans")
class CityBlocks(KMeans):
    """You measure distance along the axes. k-means measures it in a straight line."""

    def predict(self, X):
        return np.abs(X[:, None] - self.centres).sum(axis=2).argmin(axis=1)


@mistake(of="inertia")
def not_squared(model, X):
    """You add up the distances themselves. What happens to each one first?"""
    return np.linalg.norm(X - model.centres[model.predict(X)], axis=1).sum()
