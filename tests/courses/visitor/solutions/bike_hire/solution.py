# %% [markdown]
# # A week of bike hire
#
# Each row of `data/trips.csv` is one trip. A trip whose bike never came back has no `minutes`.

# %%
import matplotlib.pyplot as plt
import pandas as pd


# %%
def load_trips(path):
    """The file's finished trips, with `day` as dates and the rows numbered from 0."""
    ### BEGIN SOLUTION
    return pd.read_csv(path, parse_dates=["day"]).dropna(subset="minutes").reset_index(drop=True)
    ### END SOLUTION


# %%
trips = load_trips("data/trips.csv")
trips.head()

# %% [markdown]
# Set `busiest` to the name of the station with the most finished trips.

# %%
### BEGIN SOLUTION
busiest = trips["station"].value_counts().idxmax()
### END SOLUTION


# %%
def by_station(trips):
    """A frame indexed by station, A to Z: `trips` counts them, and `typical` is their median minutes."""
    ### BEGIN SOLUTION
    return trips.groupby("station")["minutes"].agg(trips="size", typical="median")
    ### END SOLUTION


# %%
def daily_minutes(trips):
    """A series of the total minutes on each day that has a trip, earliest first."""
    ### BEGIN SOLUTION
    return trips.groupby("day")["minutes"].sum()
    ### END SOLUTION


# %%
def announce(trips):
    """Print a line such as "Park: 3 trips" for each station, A to Z."""
    ### BEGIN SOLUTION
    for station, count in by_station(trips)["trips"].items():
        print(f"{station}: {count} trips")
    ### END SOLUTION


# %%
def plot_stations(trips):
    """Draw a bar for each station, A to Z, as high as its number of trips. Label the y axis."""
    ### BEGIN SOLUTION
    counts = by_station(trips)["trips"]
    plt.bar(counts.index, counts)
    plt.ylabel("trips")
    ### END SOLUTION


# %%
def plot_days(trips):
    """Draw `daily_minutes` as a line over the days."""
    ### BEGIN SOLUTION
    totals = daily_minutes(trips)
    plt.plot(totals.index, totals)
    ### END SOLUTION


# %%
announce(trips)
plot_stations(trips)

# %%
plot_days(trips)
