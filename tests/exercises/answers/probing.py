NEIGHBOUR = "def my_probe(X, y, new, n): return y[cdist(new, X).argmin(axis=1)]"
LINE = "def my_probe(X, y, new, n): return Ridge().fit(X, y).predict(new).round()"
HONEST = "np.isin(values, held_out)"
DECADES = """
def new_names(n):
    names = np.arange(n)
    whole = n // 10 * 10
    names[:whole] = np.random.default_rng(0).permutation(names[:whole].reshape(-1, 10)).ravel()
    return names
"""
WRONG = [
    ("probing-build", NEIGHBOUR, "only ever names values"),
    ("probing-build", LINE, "close, and not exact"),
    ("probing-build", (", 2 * n_values]", "]"), "whole hundreds"),
    ("probing-build", ("argmin", "argmax"), "90 are needed"),
    ("probing-leak", (HONEST, "leaky_split(values)"), "on both sides"),
    ("probing-leak", (HONEST, "values % 4 == 0"), "only some last digits"),
    ("probing-leak", (HONEST, "values > 220"), "extrapolate"),
    ("probing-leak", (HONEST, "held_out"), "an array of shape"),
    ("probing-leak", ("< 0.25", "< 0.9"), "about a quarter"),
    ("probing-leak", ("rng.random(len(values)) < 0.25", "honest_split(values)"), "too honest"),
    ("probing-control", "def new_names(n): return np.arange(n) % 10", "exactly once"),
    ("probing-control", "def new_names(n): return np.arange(n)[::-1]", "lost their last digit"),
    ("probing-control", "def new_names(n): return (np.arange(n) + 70) % n", "fixed step"),
    ("probing-control", DECADES, "still neighbours"),
]
RIGHT = [
    ("probing-build", ("[2, 5, 10,", "[10,")),
    ("probing-leak", ("rng.random(len(values)) < 0.25", "np.arange(len(values)) % 5 == 0")),
    ("probing-control", ("default_rng(0)", "default_rng(5)")),
]
