"""An image that merges its blocks to fit its pixels, where matplotlib would skip some."""

from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.image import AxesImage

from halolab_tools.plot.blocks import Array, Blocks


class BlockImage(AxesImage):  # type: ignore[misc]
    """Fills its axes. `paint` turns blocks into values or colours."""

    def __init__(self, axes: Axes, blocks: Blocks, paint: Callable[[Blocks], Array],
                 **options: Any) -> None:
        super().__init__(axes, origin="lower", interpolation="nearest", **options)
        self._blocks, self._paint = blocks, paint
        self.set_data(paint(blocks))
        self.set_clip_path(axes.patch)
        axes.add_image(self)

    def draw(self, renderer: RendererBase) -> None:
        # Only the finished layout knows the size. A pixel to spare allows for its rounding.
        columns, rows = (max(1, int(length * renderer.get_image_magnification()) - 1)
                         for length in self.axes.bbox.size)
        self.set_data(self._paint(self._blocks.merged(rows, columns)))
        super().draw(renderer)
