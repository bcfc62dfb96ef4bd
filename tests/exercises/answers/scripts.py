BY_CHARACTER = """
def respell(text, zero):
    return "".join(chr(ord(zero) + int(c)) if c.{test}() else c for c in text)
"""
WRONG = [
    ("scripts-new-script", ("ord(zero)", "0x0F20"), "the zero that you are given"),
    ("scripts-new-script", ("range(10)", "range(1, 10)"), "Keep every zero"),
    ("scripts-new-script", BY_CHARACTER.format(test="isdecimal"), "no other digit"),
    ("scripts-new-script", BY_CHARACTER.format(test="isdigit"), "ValueError"),
    ("scripts-blind", "def best_blind_accuracy(o, a): return 1 / len(set(a))", "at random"),
    ("scripts-blind", ("counts.max(axis=1).sum()", "counts.sum().max()"), "different reply"),
    (
        "scripts-blind",
        (".sum() / len(answers)", ".div(counts.sum(axis=1)).mean()"),
        "weigh the same",
    ),
    ("scripts-units", ("marks.mean(axis=1)", "marks.ravel()"), "replies together"),
    ("scripts-units", ("marks.mean(axis=1)", "marks.mean(axis=0)"), "no width"),
    ("scripts-units", ("[0.025, 0.975]", "[0.05, 0.95]"), "2.5% from each end"),
    ("scripts-units", ("[0.025, 0.975]", "[0.975, 0.025]"), "low end"),
    (
        "scripts-units",
        ("marks.mean(axis=1)", "np.random.default_rng(1).permuted(marks, axis=1)[:, 0]"),
        "resample only the rows",
    ),
]
RIGHT = [
    ("scripts-new-script", BY_CHARACTER.format(test="isascii() and c.isdigit")),
    ("scripts-units", ("default_rng(0)", "default_rng(1)")),
]
