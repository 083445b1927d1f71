import pytest

from grader import close


@pytest.fixture(params=[(6, 2, 2), (60, 3, 4)], ids=str)
def cloud(request, rng):
    """Points, and some of them to start from."""
    n, d, k = request.param
    X = rng.normal(size=(n, d))
    return X, X[:k].copy()


@pytest.mark.exercise("KMeans", points=3)
@pytest.mark.parametrize("steps", [1, 2])
def test_fit(student, reference, cloud, steps):
    """Moves each centre to the mean of its points."""
    X, start = cloud
    model = student.KMeans(start, steps)
    model.fit(X)
    assert model.centres == close(reference.KMeans(start, steps).fit(X).centres)


@pytest.mark.exercise("KMeans", points=2)
def test_predict(student, reference, rng, cloud):
    """Gives new points to their nearest centres."""
    X, start = cloud
    new = rng.normal(size=X.shape)
    expected = reference.KMeans(start, 2).fit(X).predict(new)
    assert student.KMeans(start, 2).fit(X).predict(new) == close(expected)


@pytest.mark.exercise("KMeans")
def test_too_few_points(student, cloud):
    """Refuses fewer points than centres, and no more than that."""
    X, start = cloud
    student.KMeans(start).fit(start)
    with pytest.raises(ValueError):
        student.KMeans(start).fit(X[: len(start) - 1])


@pytest.mark.exercise("inertia", points=2)
def test_inertia(student, reference, cloud):
    """Adds up the squared distances."""
    X, start = cloud
    expected = reference.inertia(reference.KMeans(start, 1).fit(X), X)
    assert student.inertia(student.KMeans(start, 1).fit(X), X) == close(expected)
