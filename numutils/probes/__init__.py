"""Reading a number's value from a state: the samples, their splits and the probes."""

from numutils.probes._base import Probe
from numutils.probes._contexts import load_contexts
from numutils.probes._kinds import load_probe, make_probe
from numutils.probes._splits import (
    draw_samples,
    mix_layers,
    split_sentences,
    split_values,
    synthetic_contexts,
)

__all__ = [
    "Probe",
    "draw_samples",
    "load_contexts",
    "load_probe",
    "make_probe",
    "mix_layers",
    "split_sentences",
    "split_values",
    "synthetic_contexts",
]
