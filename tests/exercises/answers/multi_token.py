LUCK = "true_shares @ read_shares"
WRONG = [
    ("multi-token-lookup", ("pieces.mode()[0]", "pieces.mean()"), "the commonest one"),
    ("multi-token-lookup", ("pieces.mode()[0]", "pieces.iloc[-1]"), "the commonest one"),
    ("multi-token-lookup", ("pieces.mode()[0]", "19"), "always make the same guess"),
    ("multi-token-lookup", (", fill_value=0", ""), "never showed"),
    ("multi-token-digits", (LUCK, "0"), "must score 0"),
    ("multi-token-digits", (LUCK, "0.1"), "not always 1 in 10"),
    ("multi-token-digits", "def last_digit_lead(v, r): return np.mean(v == r)", "lead is 0.9"),
]
RIGHT = [
    ("multi-token-digits", (LUCK, "np.mean((values - np.roll(readings, 1)) % 10 == 0)")),
]
