"""Which of a comparison's many rows, or of its trace's sections, a picture shows.

Both have names such as "overlap 2x1 halo 4 buffer", which begin with the mode.
"""

from collections.abc import Collection, Sequence

from halolab_tools.plot.canvas import PlotError


def words(name: str) -> list[str]:
    return name.replace("×", "x").split()


def choose(names: Sequence[str], only: Sequence[str], most: int,
           urgent: Collection[int] = ()) -> list[int]:
    """The indices, in order, of up to `most` names that have all the words of one of `only`.

    The urgent are taken first, then the first of each mode, and then the earliest.
    """
    asked = [index for index, name in enumerate(names)
             if not only or any(set(words(text)) <= set(words(name)) for text in only)]
    if not asked:
        raise PlotError(f"--only matches nothing; the names are such as '{names[0]}'")
    firsts = {names[index].partition(" ")[0]: index for index in reversed(asked)}.values()
    asked.sort(key=lambda index: (index not in urgent, index not in firsts))
    return sorted(asked[:most])


def shortfall(shown: int, total: int, things: str) -> str:
    """A line to follow a title."""
    return f"\n{shown} of {total} {things}; --only chooses others" if shown < total else ""
