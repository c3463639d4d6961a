"""Small pieces of English that messages, caveats and captions share."""

import itertools
from collections.abc import Iterable


def count(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(names: Iterable[object], most: int = 8) -> str:
    """'a, b and c', cut short with 'and 5 more'."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def not_among(names: Iterable[str], word: str, otherwise: str) -> str:
    """A word of ours gives way to a user's name that is spelt the same."""
    taken = {name.casefold() for name in names}
    choices = itertools.chain([word, otherwise], (f"{otherwise} {number}" for number in itertools.count(2)))
    return next(choice for choice in choices if choice.casefold() not in taken)
