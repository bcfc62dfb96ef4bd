"""Paper 2 as a benchmark: expressions, prompts, back ends, grading and regression."""

from numutils.numeracy._ask import ask
from numutils.numeracy._corpus import count_corpus
from numutils.numeracy._effects import beside_paper
from numutils.numeracy._expressions import OPERATIONS, TIERS, differing_from_f1, expressions
from numutils.numeracy._grading import grade
from numutils.numeracy._mixed import MixedFit, fit_mixed
from numutils.numeracy._operands import locate_operands
from numutils.numeracy._panel import Panel, transcript
from numutils.numeracy._paper import paper_table
from numutils.numeracy._requests import (
    FORMAT_STRATEGIES,
    SCRIPT_STRATEGIES,
    format_requests,
    identification_requests,
    script_requests,
    translation_requests,
)
from numutils.numeracy._script_names import names_script
from numutils.numeracy._tokens import token_cuts, tokens_per_digit, vocabulary_counts
from numutils.numeracy._western import from_western, to_western, western_requests
from numutils.numeracy._wordings import load_wordings

__all__ = [
    "FORMAT_STRATEGIES",
    "OPERATIONS",
    "SCRIPT_STRATEGIES",
    "TIERS",
    "MixedFit",
    "Panel",
    "ask",
    "beside_paper",
    "count_corpus",
    "differing_from_f1",
    "expressions",
    "fit_mixed",
    "format_requests",
    "from_western",
    "grade",
    "identification_requests",
    "load_wordings",
    "locate_operands",
    "names_script",
    "paper_table",
    "script_requests",
    "to_western",
    "token_cuts",
    "tokens_per_digit",
    "transcript",
    "translation_requests",
    "vocabulary_counts",
    "western_requests",
]
