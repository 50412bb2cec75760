"""Prints what VTK finds in an XDMF file, as JSON. It runs under the Python that has VTK."""

import json
import sys

from vtkmodules.vtkIOXdmf2 import vtkXdmfReader

reader = vtkXdmfReader()
reader.SetFileName(sys.argv[1])
reader.Update()
grid = reader.GetOutputDataObject(0)
arrays = grid.GetCellData()
cells = range(grid.GetNumberOfCells())
json.dump({
    "bounds": [grid.GetCell(cell).GetBounds() for cell in cells],
    "fields": {arrays.GetArrayName(n): [arrays.GetArray(n).GetTuple(cell) for cell in cells]
               for n in range(arrays.GetNumberOfArrays())},
}, sys.stdout)
