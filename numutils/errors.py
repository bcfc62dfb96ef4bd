"""Exceptions that mean "change your input", as opposed to a fault of ours."""


class InputError(ValueError):
    """Something the user can fix. The message names the cause and the fix."""


class NotApplicable(InputError):
    """The model is sound, but of a kind that this experiment cannot use."""
