"""Thin walls that leave one long path from left to right. Each function marks the walls' cells."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

PITCH = 13  # cells from wall to wall, which are out of step with the solver's coarse cells
THICKNESS = 2


def maze_plan(rooms: int, seed: int) -> NDArray[Any]:
    """Rooms have two odd indices. A random walk that backs out of dead ends opens the doors."""
    random = np.random.default_rng(seed)
    closed = np.ones((2 * rooms + 1, 2 * rooms + 1), bool)
    closed[1, :2] = closed[-2, -1] = False
    path = [(1, 1)]
    while path:
        j, i = path[-1]
        unseen = [room for room in [(j - 2, i), (j + 2, i), (j, i - 2), (j, i + 2)]
                  if 0 < min(room) and max(room) < 2 * rooms and closed[room]]
        if not unseen:
            path.pop()
            continue
        row, column = unseen[random.integers(len(unseen))]
        closed[row, column] = closed[(j + row) // 2, (i + column) // 2] = False
        path.append((row, column))
    return closed


def maze(cells: int, seed: int) -> NDArray[Any]:
    rooms = (cells - THICKNESS) // PITCH
    room, within = np.divmod(np.arange(cells), PITCH)
    in_plan = np.minimum(2 * room + (within >= THICKNESS), 2 * rooms)
    return np.array(maze_plan(rooms, seed)[np.ix_(in_plan, in_plan)])


def spiral(cells: int) -> NDArray[Any]:
    """Two walls wind in from the top and the bottom, so the path leads to the middle and back."""
    y, x = np.indices((cells, cells)) - (cells - 1) / 2
    radius, outermost = np.hypot(x, y), 0.45 * cells
    winding = (outermost - radius + PITCH * np.arctan2(x, y) / np.pi) % PITCH < THICKNESS
    straight = (abs(x) < THICKNESS / 2) & (radius > outermost - THICKNESS)
    return np.array(straight | (winding & (PITCH < radius) & (radius <= outermost)))
