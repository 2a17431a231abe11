"""The one exception for bad input."""


class InputError(ValueError):
    """Data or a setting that cannot be used. The message suits a page and a terminal alike."""
