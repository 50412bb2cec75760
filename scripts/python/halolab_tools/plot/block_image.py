"""An image that merges its blocks to fit its pixels, where matplotlib would skip some."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.image import AxesImage

from halolab_tools.plot.blocks import Array, Blocks
from halolab_tools.plot.grid_axis import BlockAxis


class BlockImage(AxesImage):  # type: ignore[misc]
    """Fills its axes. `paint` turns blocks into values or colours."""

    def __init__(self, axes: Axes, blocks: Blocks, places: tuple[BlockAxis, BlockAxis],
                 paint: Callable[[Blocks], Array], **options: Any) -> None:
        x, y = places
        super().__init__(axes, origin="lower", interpolation="nearest",
                         extent=(x.edges[0], x.edges[-1], y.edges[0], y.edges[-1]), **options)
        self._blocks, self._places, self._paint = blocks, places, paint
        self.set_data(paint(blocks))
        self.set_clip_path(axes.patch)
        axes.add_image(self)

    def draw(self, renderer: RendererBase) -> None:
        # Only the finished layout knows the size. A pixel to spare allows for its rounding.
        (first_columns, columns), (first_rows, rows) = (
            axis.fitted(max(1, int(length * renderer.get_image_magnification()) - 1))
            for axis, length in zip(self._places, self.axes.bbox.size))
        painted = self._paint(self._blocks.merged((first_rows, first_columns)))
        self.set_data(painted[np.ix_(rows, columns)])
        super().draw(renderer)
