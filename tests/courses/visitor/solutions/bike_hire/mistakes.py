from grader import mistake


@mistake(of="by_station")
def mean_for_median(trips):
    """One very long trip pulls your typical time up. Which average does it leave alone?"""
    return trips.groupby("station")["minutes"].agg(trips="size", typical="mean")


@mistake(of="plot_stations")
def tallest_first(trips):
    """Your bars go from tallest to shortest. They should go by name."""
    trips["station"].value_counts().plot.bar(ylabel="trips")
