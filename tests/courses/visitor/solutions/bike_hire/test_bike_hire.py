import pandas as pd
import pytest

from grader import close, plotted, printed


@pytest.fixture(params=[6, 40])
def trips(request, rng):
    n = request.param
    stations = ["Park", "Park", "Park", "Market", "Harbour", "Harbour"]
    days = [2, 0, 0, 1, 2, 1]
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2030-05-01") + pd.to_timedelta([*days, *rng.integers(0, 3, n - 6)], "D"),
            "station": [*stations, *rng.choice(stations, n - 6)],
            "minutes": rng.gamma(3, 6, n),
        }
    )


@pytest.mark.exercise("load_trips", points=2)
def test_load(student, reference):
    """Reads the finished trips."""
    assert student.load_trips("data/trips.csv") == close(reference.load_trips("data/trips.csv"))


@pytest.mark.exercise("busiest")
def test_busiest(student, reference):
    """Names the busiest station."""
    assert student.busiest == close(reference.busiest)


@pytest.mark.exercise("by_station", points=2)
def test_by_station(student, reference, trips):
    """Counts each station's trips, and finds the typical one."""
    assert student.by_station(trips) == close(reference.by_station(trips))


@pytest.mark.exercise("daily_minutes")
def test_daily_minutes(student, reference, trips):
    """Adds up each day."""
    assert student.daily_minutes(trips) == close(reference.daily_minutes(trips))


@pytest.mark.exercise("announce")
def test_announce(student, reference, trips):
    """Prints a line for each station."""
    assert printed(student.announce, trips) == close(printed(reference.announce, trips))


@pytest.mark.exercise("plot_stations", points=2)
def test_bars(student, reference, trips):
    """Draws each station's bar."""
    got, expected = plotted(student.plot_stations, trips), plotted(reference.plot_stations, trips)
    assert got == close(expected)
    assert got[0].xticks == close(expected[0].xticks)


@pytest.mark.exercise("plot_stations")
def test_label(student, trips):
    """Labels the y axis."""
    charts = plotted(student.plot_stations, trips)
    assert any(chart.ylabel for chart in charts), "The y axis has no label."


@pytest.mark.exercise("plot_days")
def test_line(student, reference, trips):
    """Draws the totals over the days."""
    assert plotted(student.plot_days, trips) == close(plotted(reference.plot_days, trips))
