"""What the slicer knows of libraries, by name. Whatever is not listed is assumed to do anything."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Packages whose functions keep nothing from one call to the next, apart from those named further down.
CALM = _words("""
    __future__ abc bisect cmath collections copy dataclasses enum fractions functools heapq itertools json
    math numbers numpy operator pandas pprint re scipy statistics string textwrap time typing
""")
FIGURES = _words("matplotlib mpl_toolkits plotly pylab seaborn")
DRAWING = FIGURES | _words("IPython tqdm")
WELL_KNOWN = (
    CALM
    | DRAWING
    | _words("""
    builtins csv datetime decimal io os pathlib pickle random sklearn statsmodels sympy sys warnings
""")
)
# A setting of one of these reaches code that never names it.
PROCESS_WIDE = _words("builtins decimal locale os sys")

SETTINGS = _words("""
    getcontext putenv reload reset_option set_config set_int_max_str_digits set_option set_printoptions
    setcontext seterr seterrcall setlocale setrecursionlimit
""")
WARNING_FILTERS = _words("filterwarnings resetwarnings simplefilter")

READS_FILES = _words("""
    File Path connect exists fromfile genfromtxt glob import_module imread isfile listdir load loadmat
    loadtxt memmap open run_path __import__
""")
WRITES_FILES = _words("""
    addsitedir chdir copyfile copytree dump extract extractall makedirs mkdir save savemat savetxt savez
    savez_compressed to_csv to_excel to_json to_parquet to_pickle tofile unlink unpack_archive write
    write_bytes write_text writelines writerow writerows
""")

SEEDS = _words("seed set_state setstate manual_seed")
OWN_STREAMS = _words("Generator MT19937 PCG64 Philox Random RandomState SeedSequence default_rng")
DRAWS = _words("choice normal permutation rand randint randn random shuffle uniform")  # after `import *`
DRAWS_UNLESS_GIVEN_STATE = _words("rvs sample train_test_split")

# Calls that give an object which changes merely by being read or iterated.
RESTLESS = OWN_STREAMS | _words("""
    BytesIO DictReader StringIO accumulate chain combinations count cycle defaultdict enumerate filter
    finditer islice iter iterrows itertuples map nditer open permutations product reader repeat reversed
    starmap zip
""")
DRAINS = _words("all any dict list max min set sorted sum tuple")
# Ways to reach state that no name in the code shows.
BACK_DOORS = _words("""
    __builtins__ __class__ __closure__ __code__ __defaults__ __dict__ __import__ __kwdefaults__
    __subclasses__ cache cached_property delattr getattr lru_cache setattr vars
""")
NAMESPACES = _words("__globals__ f_globals f_locals user_ns")

# Methods of lists, sets and dicts, which make `plt.rcParams.update(...)` a change to the library.
CONTAINER_CHANGES = _words("append clear extend insert pop remove setdefault update")
CHANGES_ARGUMENT = _words("""
    at copyto delitem fill_diagonal heapify heappop heappush heappushpop heapreplace iadd imul insort
    insort_left insort_right isub place put put_along_axis putmask setitem shuffle
""")
IN_PLACE_OPTIONS = _words("copy inplace overwrite_a overwrite_b overwrite_input overwrite_x")

# Calls whose result holds no part of their arguments.
FRESH_BUILTINS = _words("abs all any bool float format int isinstance len print range repr round str")
FRESH_METHODS = _words("""
    allclose arange argmax argmin array cos cumsum dot empty empty_like exp eye format full integers inv
    isclose linspace log mean norm normal ones ones_like outer prod rand randn random round sin solve sqrt
    std sum uniform var zeros zeros_like
""")
HARMLESS_BUILTINS = FRESH_BUILTINS | _words("""
    dict display divmod enumerate filter frozenset help list map max min pow reversed set sorted sum tuple
    type zip
""")
_DRAWING_METHODS = _words("""
    add_patch annotate axhline axis axvline bar barh boxplot clabel colorbar contour contourf errorbar
    fill_between grid hist hlines imshow legend loglog pcolormesh plot plot_surface quiver savefig scatter
    semilogx semilogy set set_aspect set_title set_xlabel set_xlim set_xscale set_xticklabels set_xticks
    set_ylabel set_ylim set_yscale set_yticklabels set_yticks suptitle text tight_layout vlines
""")
_SAMPLING_METHODS = _words(
    "binomial choice integers multivariate_normal normal permutation rand randn random uniform"
)
# Methods that change neither their object nor their arguments, or else only a figure.
HARMLESS_METHODS = (
    (FRESH_METHODS - _SAMPLING_METHODS)
    | _DRAWING_METHODS
    | _words("""
    all any astype copy count describe flatten get head index info item items join keys max min ravel
    reshape squeeze tail tolist transpose values
""")
)
CHANGES_ONLY_ITSELF = CONTAINER_CHANGES | _SAMPLING_METHODS | _words("add discard fill reverse sort")

SCALAR_FUNCTIONS = _words("abs cos exp finfo float float64 Fraction int log log10 log2 sin sqrt")
SCALAR_ATTRIBUTES = _words("e eps epsilon float_info inf max min nan pi tau tiny")
SURE_CONSTRUCTORS = _words("RandomState array asarray default_rng")
PLAIN_DECORATORS = _words("abstractmethod classmethod dataclass property setter staticmethod vectorize")
