"""xarray's labels count in Python as a dataset's do in the program."""

import pickle
import subprocess

import h5py
import halolab
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal

pytestmark = [pytest.mark.side_by_side, pytest.mark.filterwarnings("error::RuntimeWarning")]

# A name, its attributes, and whether its numbers grow downward.
ALONG_X = [("x", {}), ("lon", {}), ("a", {"axis": "X"}), ("b", {"units": "degrees_east"})]
ALONG_Y = [("y", {}, False), ("lat", {}, False), ("c", {"axis": "Y"}, False),
           ("d", {"positive": "down"}, True), ("e", {"units": "decibar"}, True),
           ("g", {"standard_name": "depth"}, True)]
# The type on disk and its attributes. All hold the multiples of 1/4 from 1 to 60 exactly.
PACKINGS = [("f8", {}), (">f4", {"_FillValue": -9999.0}),
            ("i2", {"scale_factor": 0.25, "add_offset": 30.0, "_FillValue": -32000}),
            ("u2", {"scale_factor": -0.125, "add_offset": 64.0, "missing_value": 65000}),
            ("i1", {"scale_factor": 0.25, "_Unsigned": "true", "_FillValue": -1})]


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def disguised(rng, clean, directions):
    """An undecoded DataArray that means `clean`, with NaN as missing, and what to select of it."""
    dtype, attributes = pick(rng, [each for each in PACKINGS
                                   if each[1] or not np.isnan(clean).any()])
    stored = (clean - attributes.get("add_offset", 0)) / attributes.get("scale_factor", 1)
    stored[np.isnan(clean)] = attributes.get("_FillValue", attributes.get("missing_value"))
    stored = (stored if "f" in dtype else stored.astype(int)).astype(dtype)
    coordinates = {}
    for direction, cells in zip(directions, clean.shape):
        name, labels, *downward = pick(rng, ALONG_X if direction == "x" else ALONG_Y)
        coordinates[name] = (name, (np.arange(cells) + 0.5) * (-1 if any(downward) else 1), labels)
    array = xarray.DataArray(stored, coordinates, list(coordinates), attrs=attributes)
    array = array[{name: slice(None, None, pick(rng, [1, -1])) for name in array.dims}]
    select = {}
    if rng.random() < 0.5:
        select = {"time": pick(rng, [1, -2])}
        array = xarray.concat([array * 0, array, array * 0], "time").astype(dtype)
        array.attrs = attributes
    return array.transpose(*map(str, rng.permutation(array.dims))), select


def save(path, array):
    with h5py.File(path, "w") as file:
        dataset = file.create_dataset("values", data=array.values)
        dataset.attrs.update(array.attrs)
        for dimension, name in zip(dataset.dims, array.dims):
            scale = file.create_dataset(name, data=array[name].values)
            scale.attrs.update(array[name].attrs)
            scale.make_scale(name)
            dimension.attach_scale(scale)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:xarray")
@pytest.mark.parametrize("seed", range(24))
def test_any_order_direction_and_packing_give_the_clean_bits(program, tmp_path, seed):
    rng = np.random.default_rng(seed)
    nx, ny = (7, 7) if seed % 2 else map(int, rng.integers(3, 12, 2))
    f, k, rock = rng.integers(4, 241, (3, ny, nx)) / 4
    left, top = (rng.integers(4, 241, cells) / 4 for cells in (ny, nx))
    rock[rock == 60] = 1
    rock[1, 1] = 60
    k[0, 1] = 5
    grid = {"x": (0, nx), "y": (0, ny)}

    def solve(f, k, rock, left, top):
        return halolab.solve(f, coefficient=k, data={"rock": rock}, reaction="rock / 64", **grid,
                             boundary={"left": {"value": left}, "top": {"value": top}},
                             regions={"ore": {"where": "rock == 60", "value": 3}})

    clean = solve(f, k, rock, left, top).u
    f[1, 1] = k[0, 1] = np.nan  # in the region, and where `missing` stands in
    arrays = {name: disguised(rng, values, directions) for name, values, directions in [
        ("f", f, "yx"), ("k", k, "yx"), ("rock", rock, "yx"),
        ("left", left, "y"), ("top", top, "x")]}

    for decode in lambda array: array, lambda array: xarray.decode_cf(array.to_dataset(name="v")).v:
        given = {name: halolab.Array(decode(array), select=select, missing={"k": 5}.get(name))
                 for name, (array, select) in arrays.items()}
        result = solve(**given)
        assert_array_equal(result.u, clean)
    assert_array_equal(halolab.solve(result.to_xarray(like=given["f"]), **grid).u,
                       halolab.solve(clean, **grid).u)

    def dataset(name, more=""):
        array, select = arrays[name]
        save(tmp_path / f"{name}.h5", array)
        more += "".join(f", select = {{ time = {index} }}" for index in select.values())
        return f'{{ file = "{name}.h5", dataset = "values"{more} }}'

    (tmp_path / "case.toml").write_text(f"""
        grid = {{ cells = [{nx}, {ny}], x = [0, {nx}], y = [0, {ny}] }}
        data.rock = {dataset("rock")}
        equation.source = {dataset("f")}
        equation.coefficient = {dataset("k", ", missing = 5")}
        equation.reaction = "rock / 64"
        boundary.left.value = {dataset("left")}
        boundary.top.value = {dataset("top")}
        regions.ore = {{ where = "rock == 60", value = 3 }}""")
    subprocess.run([program, "run", "case.toml"], cwd=tmp_path, check=True, timeout=60)
    with h5py.File(tmp_path / "case.out.h5") as file:
        assert_array_equal(file["u"], clean)


F = np.random.default_rng(1).uniform(1, 2, (4, 6))
GRID = {"x": (0, 60), "y": (0, 40)}
MAP = xarray.DataArray(F, {"lat": np.arange(5, 40, 10), "lon": np.arange(5, 60, 10)})
ANSWER = halolab.solve(F, **GRID).u


def test_a_guess_a_mask_and_an_update_are_read_by_their_labels():
    turned = MAP[::-1, ::-1].T
    sealed = {side: {"type": "neumann"} for side in ("left", "right", "bottom", "top")}
    solver = halolab.Solver(cells=(3, 3), boundary=sealed, method="jacobi", tolerance=0,
                            max_iterations=2)
    solver.update(cells=(6, 4), **GRID, regions={"a": {"where": turned > 1.7, "value": turned}})
    result = solver.solve(0, initial=turned)
    assert_array_equal(result.u[F > 1.7], F[F > 1.7])
    assert_array_equal(result.u, solver.solve(0, initial=F).u)


def test_uneven_coordinates_are_refused_unless_ignored():
    uneven = MAP.assign_coords(lat=[0, 1, 3, 9])[::-1]
    with pytest.raises(ValueError, match='^f: .*unevenly.*coordinates = "ignore".*halolab.Array'):
        halolab.solve(uneven, **GRID)
    assert_array_equal(halolab.solve(halolab.Array(uneven, coordinates="ignore"), **GRID).u, ANSWER)


def test_another_extent_than_the_default_is_a_warning_until_one_is_given():
    solver = halolab.Solver(cells=(6, 4), coefficient=MAP)
    with pytest.warns(RuntimeWarning, match=r"^equation.coefficient: .*grid.x = \[0, 60\]"):
        assert len(solver.solve(1).warnings) == 1
    solver.update(**GRID)
    assert solver.solve(MAP).warnings == []


def test_axes_select_and_missing_serve_plain_arrays_too():
    stack = np.stack([F.T * 0, np.where(F == F[2, 3], np.nan, F).T], axis=1)
    array = halolab.Array(stack, axes="xy", select={1: -1}, missing=F[2, 3])
    assert_array_equal(halolab.solve(array, **GRID).u, ANSWER)
    with pytest.raises(ValueError, match=r"^f: .*select = \{ time = 0 \}"):
        halolab.solve(MAP.expand_dims(time=3), cells=(6, 4), **GRID)


def test_a_valid_range_is_in_stored_units_even_after_decoding():
    stored = xarray.DataArray(np.array([[10, 20], [30, 41]], "i2"), dims=("y", "x"), attrs={
        "scale_factor": 8.0, "valid_range": np.array([10, 40], "i2")})
    expected = halolab.solve([[80, 160], [240, 0]]).u
    for array in stored, xarray.decode_cf(stored.to_dataset(name="v")).v:
        assert_array_equal(halolab.solve(halolab.Array(array, missing=0)).u, expected)


def test_limits_in_stored_units_do_not_apply_once_xarray_has_forgotten_the_packing():
    stored = xarray.DataArray(np.full((2, 2), 2000, "i2"), dims=("y", "x"), attrs={
        "scale_factor": 0.5 ** 10, "valid_range": np.array([100, 30000], "i2")})
    array = xarray.decode_cf(stored.to_dataset(name="v")).v
    for derived in array.fillna(0), array.where(array > 0), array.clip(0):
        assert_array_equal(halolab.solve(derived).u, halolab.solve(array.values).u)


def test_a_curved_grid_that_is_stored_north_first_is_warned_of():
    latitudes = {"lat": (("y", "x"), [[3, 3.1], [1, 1.1]])}
    with pytest.warns(RuntimeWarning, match='"lat" descends'):
        halolab.solve(xarray.DataArray(np.ones((2, 2)), latitudes, ("y", "x")))


def test_a_result_becomes_an_xarray_in_either_order():
    like = MAP[::-1].T.expand_dims(level=[850]).assign_attrs(scale_factor=1.0, units="K")
    result = pickle.loads(pickle.dumps(halolab.solve(like, **GRID)))
    assert result.to_xarray().identical(MAP.copy(data=ANSWER).rename("u").rename(lat="y", lon="x"))
    labelled = result.to_xarray(like=like)
    assert labelled.identical(
        xarray.DataArray(ANSWER[::-1].T[None], like.coords, like.dims, name="u"))
    labelled[:] = 0
    assert_array_equal(result.u, ANSWER)
    with pytest.raises(ValueError, match="^like: must be a DataArray"):
        result.to_xarray(like=F)
