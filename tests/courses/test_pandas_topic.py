"""A pandas analysis with plots: any right style passes, and a wrong answer is told what is wrong."""

import re

import pytest

RIGHT = {
    "pandas' own plots": """
        def load_trips(path):
            trips = pd.read_csv(path)
            trips["day"] = pd.to_datetime(trips["day"])
            return trips[trips.minutes.notna()].reset_index(drop=True)
        busiest = trips.station.mode()[0]
        def by_station(trips):
            groups = trips.groupby("station")
            return pd.DataFrame({"typical": groups.minutes.median(), "trips": groups.size()})
        def daily_minutes(trips):
            return trips.set_index("day").minutes.resample("D").sum()
        def plot_stations(trips):
            trips.station.value_counts().sort_index().plot.bar(ylabel="Trips")
        def plot_days(trips):
            daily_minutes(trips).plot()
    """,
    "figures, axes and other dtypes": """
        def load_trips(path):
            kinds = {"station": "category", "rider": "string", "minutes": "Float32"}
            return pd.read_csv(path, dtype=kinds, parse_dates=[0]).dropna(ignore_index=True).iloc[:, ::-1]
        def by_station(trips):
            table = trips.pivot_table("minutes", "station", aggfunc=["count", "median"])
            return table.set_axis(["trips", "typical"], axis=1).convert_dtypes()
        def plot_stations(trips):
            figure, axes = plt.subplots()
            counts = by_station(trips).trips
            axes.bar(range(len(counts)), counts, tick_label=counts.index)
            axes.set(ylabel="n", title="Trips")
            figure.savefig("stations.png")
            plt.close(figure)
        def plot_days(trips):
            figure, axes = plt.subplots()
            axes.plot(daily_minutes(trips), "o-")
            axes.axhline(0)
            plt.show()
            return figure
    """,
    "loops": """
        from collections import Counter
        from statistics import median
        busiest = Counter(trips.station).most_common(1)[0][0]
        def by_station(trips):
            times = {name: list(trips.minutes[trips.station == name]) for name in sorted(set(trips.station))}
            rows = [(len(t), median(t)) for t in times.values()]
            return pd.DataFrame(rows, list(times), ["trips", "typical"])
        def daily_minutes(trips):
            return trips.groupby(trips.day.dt.date).minutes.sum()
        def announce(trips):
            print("\\n".join(f"{name}: {n} trips" for name, n in sorted(Counter(trips.station).items())))
        def plot_stations(trips):
            for name, n in sorted(Counter(trips.station).items()):
                plt.bar(name, n)
            plt.ylabel("trips")
        def plot_days(trips):
            totals = daily_minutes(trips)
            plt.plot(list(totals.index), list(totals))
    """,
    "a frame's plot": """
        def plot_days(trips):
            daily_minutes(trips).reset_index().plot(x="day", y="minutes", marker="o", grid=True)
        def plot_stations(trips):
            fig = plt.figure(figsize=(3,3))
            by_station(trips).plot(kind="bar", y="trips", ylabel="n")
            plt.tight_layout()
    """,
}
GROUPS = "def by_station(trips): return trips.groupby('station', sort={}).minutes.agg(trips='size', {})"
WRONG = [
    (
        "def load_trips(path): return pd.read_csv(path, parse_dates=['day']).dropna()",
        "The row labels are not the expected ones. Missing: 4, 17, 30. Not expected: 37, 38, 39.",
        "",
    ),
    ("def load_trips(path): return pd.read_csv(path)", "It has 40 rows, and should have 37.", ""),
    (
        "def load_trips(path): return pd.read_csv(path).dropna(ignore_index=True)",
        "the entry at [0, 'day'] is '2030-05-01', and should be 2030-05-01. It is text",
        "",
    ),
    ("def load_trips(path): return pd.read_csv('mine.csv')", "FileNotFoundError", "general:outside"),
    ("busiest = 'park'", "busiest is 'park', and should be 'Park'.", "general:spacing"),
    (GROUPS.format(True, "typical='mean'"), "the entry at ['Park', 'typical'] is", "mean_for_median"),
    (GROUPS.format(True, "median='median'"), "Missing: 'typical'. Not expected: 'median'.", ""),
    (GROUPS.format(False, "typical='median'"), "by_station(trips): The rows are in another order.", ""),
    (
        "def daily_minutes(trips): return -trips.groupby('day').minutes.sum()",
        "In daily_minutes(trips), the entry at [2030-05-01] is -",
        "general:sign",
    ),
    (
        "def daily_minutes(trips):\n    trips['d'] = trips.day\n    return trips.groupby('d').minutes.sum()",
        "changed its argument trips",
        "general:changed",
    ),
    (
        "def announce(trips): return 'Harbour: 2 trips'",
        "On line 1, announce(trips) printed nothing, and should print 'Harbour: 2 trips'.",
        "general:returned",
    ),
    (
        "def announce(trips):\n"
        "    for s, n in trips.station.value_counts().items(): print(f'{s}: {n} trips')",
        "printed 'Park: 3 trips', and should print 'Harbour: 2 trips'.",
        "general:order",
    ),
    (
        "def plot_stations(trips): trips.station.value_counts().plot.bar()",
        "Look at the bars: plot_stations(trips) drew [3, 2, 1], and should draw [2, 1, 3].",
        "tallest_first",
    ),
    (
        "def plot_stations(trips): plt.bar(list('abc'), by_station(trips).trips); plt.ylabel('n')",
        "Look at the xticks: plot_stations(trips) drew ['a', 'b', 'c']",
        "",
    ),
    ("def plot_stations(trips): plt.figure()", "charts that plot_stations(trips) drew is 0", ""),
    (
        "def plot_stations(trips): by_station(trips).trips.plot.bar()",
        "The y axis has no label.",
        "",
    ),
    (
        "def plot_days(trips): plt.scatter(daily_minutes(trips).index, daily_minutes(trips))",
        "The number of lines that plot_days(trips) drew is 0, and should be 1.",
        "",
    ),
]


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_answer_passes_in_any_style(failures, style):
    assert failures("bike_hire", RIGHT[style]) == {}


CALLS = {
    "busiest": "load_trips",
    "announce": "by_station",
    "plot_stations": "by_station",
    "plot_days": "daily_minutes",
}


def notebooks():
    """The wrong answers by exercise. Those of which neither calls the other can share a notebook."""
    shared = []
    for code, *told in WRONG:
        name = re.match(r"(?:def )?(\w+)", code)[1]
        related = {name, CALLS.get(name), *(caller for caller in CALLS if CALLS[caller] == name)}
        if not (room := next((each for each in shared if related.isdisjoint(each)), None)):
            shared.append(room := {})
        room[name] = code, *told
    return shared


@pytest.mark.parametrize("answers", notebooks(), ids="+".join)
def test_a_wrong_answer_costs_one_exercise_and_is_explained(failures, answers):
    failed = failures("bike_hire", *(code for code, _message, _cause in answers.values()))
    assert failed.keys() == answers.keys()
    for name, (code, message, cause) in answers.items():
        assert message in failed[name].message, code
        assert failed[name].cause == cause, code
