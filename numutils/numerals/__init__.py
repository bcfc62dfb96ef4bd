"""Write and read exact decimals in 21 numeral scripts and 6 formats."""

from numutils.numerals._convert import parse, render
from numutils.numerals._systems import FORMATS, SCRIPTS, digits

__all__ = ["FORMATS", "SCRIPTS", "digits", "parse", "render"]
