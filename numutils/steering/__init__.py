"""Following a result through a model and intervening: problems, readings, patches and sweeps."""

from numutils.steering._answers import AnswerForm, answer_form
from numutils.steering._patches import (
    class_mean_patches,
    optimise_patches,
    other_values,
    random_patches,
    row_patches,
)
from numutils.steering._problems import draw_problems
from numutils.steering._sweeps import best_settings, drop_layers, obstacle, steer
from numutils.steering._tracking import at_some_layer, broken_by_layer, mirror_test

__all__ = [
    "AnswerForm",
    "answer_form",
    "at_some_layer",
    "best_settings",
    "broken_by_layer",
    "class_mean_patches",
    "draw_problems",
    "drop_layers",
    "mirror_test",
    "obstacle",
    "optimise_patches",
    "other_values",
    "random_patches",
    "row_patches",
    "steer",
]
