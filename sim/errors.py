"""What bad input raises."""


class InputError(ValueError):
    """A bad file or value. The message names the cause and is fit to show to the user."""


class NewerFormatError(InputError):
    """A file from a later release. It is sound, so it must be neither set aside nor replaced."""
