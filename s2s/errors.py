"""The one exception that users are meant to see."""


class S2SError(Exception):
    """Something the user can put right. The message is one line that names the cause."""
