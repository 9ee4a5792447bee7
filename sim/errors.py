"""The one error that bad input raises."""


class InputError(ValueError):
    """A bad file or value. The message names the cause and is fit to show to the user."""
