DIGIT = "read // place % 10 == true // place % 10"
WRONG = [
    ("steering-digits", (DIGIT, "abs(read - true) < place"), "however near"),
    ("steering-digits", (" % 10", ""), "each judged on its own"),
    ("steering-digits", ("(100, 10, 1)", "(1, 10, 100)"), "in that order"),
    ("steering-digits", ("np.mean", "np.all"), "share over all"),
    ("steering-shove", ("patches.mean(axis=0)", "0"), "Keep the common part"),
    ("steering-shove", ("+ distances", "+ distances.mean()"), "its own patch"),
    ("steering-shove", ("rng.normal(size=patches.shape)", "centre - patches"), "a real patch"),
    ("steering-shove", ("rng.normal", "rng.random"), "the same way"),
    ("steering-lie", "def false_results(r, rng): return r + 1", "implausible"),
    ("steering-lie", "def false_results(r, rng): return rng.permutation(r)", "are true"),
    ("steering-lie", ("rng.choice", "max"), "Vary them"),
]
RIGHT = [
    ("steering-shove", ("np.linalg.norm(noise, axis=1, keepdims=True)", "noise.shape[1] ** 0.5")),
    ("steering-lie", ("results[results != own]", "list(set(results) - {own})")),
]
