"""The one exception that means "change your input", as opposed to a fault of ours."""


class InputError(ValueError):
    """Something the user can fix. The message names the cause and the fix."""
