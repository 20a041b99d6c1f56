"""Exceptions. Each carries the library's own message, which names the place and the cause."""


class SinewError(Exception):
    """Any failure of the library. The call has changed nothing."""


class BadArgumentError(SinewError, ValueError):
    """A value is missing, not finite or out of range."""


class BadFileError(SinewError, ValueError):
    """A file is corrupt or ambiguous, or holds no humanoid."""


class FileAccessError(SinewError, OSError):
    """A file cannot be opened, read or written."""


class StaleIdError(SinewError, LookupError):
    """The body or character is destroyed."""


class NoRoomError(SinewError):
    """Something solid is in the way."""


class CancelledError(SinewError):
    """A progress callback returned False."""
