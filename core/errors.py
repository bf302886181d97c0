"""The errors that a user can act on. Each message names the cause and, where it can, the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class ScenewrightError(Exception):
    """A mistake in the settings, the inputs or the installation, rather than a bug."""


class MediaError(ScenewrightError):
    """One video cannot be read. The rest of its batch goes on."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Point from a wrong name to the nearest right one, or else to all of them."""
    choices = sorted(known)
    if nearest := get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."


def describe(error: BaseException) -> str:
    """One line for an error; only foreign ones need their type to be understood."""
    return str(error) if isinstance(error, ScenewrightError) else f"{type(error).__name__}: {error}"
