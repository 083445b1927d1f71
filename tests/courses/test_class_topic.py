"""A k-means class: any right style passes, a wrong one is explained, and scikit-learn is forbidden."""

import pytest

RIGHT = {
    "a dataclass, and scipy": """
        from dataclasses import dataclass
        from scipy.spatial.distance import cdist
        @dataclass
        class KMeans:
            start: np.ndarray
            steps: int = 10
            def fit(self, X):
                if X.shape[0] < self.start.shape[0]: raise ValueError
                self.centres = self.start.copy()
                for _ in range(self.steps):
                    labels = self.predict(X)
                    for j in range(len(self.centres)): self.centres[j] = X[labels == j].mean(0)
                return self
            def predict(self, X): return cdist(X, self.centres).argmin(1)
    """,
    "lists and a property": """
        import math, pandas as pd
        class KMeans:
            def __init__(self, start, steps=10): self._c, self._s, self.steps = None, start, steps
            @property
            def centres(self): return self._c.tolist()
            def fit(self, X):
                if len(X) < len(self._s): raise ValueError("few")
                self._c = self._s
                for _ in range(self.steps):
                    self._c = pd.DataFrame(X).groupby(np.array(self.predict(X))).mean().values
                return self
            def predict(self, X):
                return [min(range(len(self._c)), key=lambda j: math.dist(x, self._c[j])) for x in X]
        def inertia(model, X): return sum(min(math.dist(x, c) for c in model.centres) ** 2 for x in X)
    """,
    "scikit-learn in a demo only": """
        from sklearn.cluster import KMeans as Theirs
        print(Theirs(2).fit(points).cluster_centers_)
    """,
    "a method added later": """
        def predict(self, X): return ((X[:, None] - self.centres) ** 2).sum(2).argmin(1)
        KMeans.predict = predict
    """,
}


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_answer_passes_in_any_style(failures, style):
    assert failures("k_means", RIGHT[style]) == {}


def test_a_known_mistake_in_a_method_gets_its_hint(failures):
    code = "KMeans.predict = lambda self, X: abs(X[:, None] - self.centres).sum(2).argmin(1)"
    assert failures("k_means", code)["KMeans"].cause == "CityBlocks"


def test_the_failing_case_shows_the_calls_that_made_the_object(failures):
    evidence = failures("k_means", "KMeans.predict = lambda self, X: np.arange(len(X)) % 2")[
        "KMeans"
    ].evidence
    assert evidence.call.endswith(", 1) → KMeans(…).fit(X) → KMeans(…).centres")
    assert [argument.label for argument in evidence.arguments] == ["KMeans: start", "KMeans: steps", "fit: X"]


def test_a_fit_that_forgets_to_return_self_keeps_the_points_for_fitting(failures):
    code = "def fit(self, X, fit=KMeans.fit):\n    fit(self, X)\nKMeans.fit = fit"
    failed = failures("k_means", code)["KMeans"]
    assert (failed.score, failed.cause) == (4, "general:none")


def test_a_crash_in_a_method_gives_the_students_line(failures):
    failed = failures("k_means", "KMeans.predict = lambda self, X: self.centers")["KMeans"]
    assert (failed.verdict, "self.centers" in failed.evidence.place.text) == ("crashed", True)


@pytest.mark.parametrize(
    ("code", "used"),
    [
        (
            "from sklearn import metrics as m\n"
            "KMeans.predict = lambda self, X: m.pairwise_distances_argmin(X, self.centres)",
            "sklearn.metrics.pairwise_distances_argmin",
        ),
        (
            "from scipy.cluster.vq import vq\nKMeans.predict = lambda self, X: vq(X, self.centres)[0]",
            "scipy.cluster.vq.vq",
        ),
        ("from sklearn.cluster import KMeans", "sklearn.cluster.KMeans"),
    ],
)
def test_the_report_names_the_forbidden_thing(failures, code, used):
    failed = failures("k_means", code)["KMeans"]
    assert (failed.verdict, failed.score, f"without {used}," in failed.message) == ("wrong", 0, True)
