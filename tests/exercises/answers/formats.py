GAIN = "(other_with - other_without) - (f1_with - f1_without)"
WRONG = [
    ("formats-ambiguous", "left, right = 1.234, 5.678", "two strings"),
    ("formats-ambiguous", ("1.234", "1.23"), "not a number in F2"),
    ("formats-ambiguous", "left, right = '12', '34'", "means the same"),
    ("formats-ambiguous", ("1.234", "12"), "we could tell"),
    ("formats-grader", ("12.345", "99"), "fails your first"),
    ("formats-grader", ("12.345", "1,234.5"), "format error"),
    ("formats-grader", ("1.234,50", "1.234,5"), "passes your second"),
    ("formats-grader", ("1.234,50", "1.234,55"), "arithmetic error"),
    ("formats-examples", (GAIN, "other_with - other_without"), "do in F1"),
    ("formats-examples", (GAIN, "other_with - f1_with"), "Compare gains"),
    ("formats-examples", (GAIN, f"-({GAIN})"), "+0.1"),
    ("formats-examples", (GAIN, f"({GAIN}).mean()"), "shape"),
]
RIGHT = [
    ("formats-ambiguous", "left, right = '2,125', '40,301'"),
    ("formats-grader", ("Answer: 12.345", "Answer: -1.234,5")),
    ("formats-grader", ("Answer: 1.234,50", "1.000 plus 234,5. Answer: 1.234,5")),
    ("formats-examples", (GAIN, "(f1_without - other_without) - (f1_with - other_with)")),
]
