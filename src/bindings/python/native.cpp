// halolab._native: the C interface, call for call. Handles are integers, and codes become
// exceptions.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <cfenv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "for_python.hpp"
#include "halolab/halolab.h"
#include "labels.hpp"

namespace {

namespace py = pybind11;
namespace bindings = halolab::bindings;
using Handle = std::uintptr_t;
using Clock = std::chrono::steady_clock;

std::atomic<bool> solves_must_stop{false};  // since the interpreter is about to exit

halolab_input* as_input(Handle handle) { return reinterpret_cast<halolab_input*>(handle); }
halolab_solver* as_solver(Handle handle) { return reinterpret_cast<halolab_solver*>(handle); }

void check(int code) {
  if (code == HALOLAB_SUCCESS || code == HALOLAB_UNSOLVED) return;
  // A message that quotes a long text can end in the middle of a character.
  const py::object message = py::bytes(halolab_message()).attr("decode")("utf-8", "replace");
  // SystemExit ends a thread without a word.
  PyObject* const interruption = solves_must_stop ? PyExc_SystemExit : PyExc_KeyboardInterrupt;
  PyObject* const kind = code == HALOLAB_BAD_INPUT     ? PyExc_ValueError
                         : code == HALOLAB_INTERRUPTED ? interruption
                                                       : PyExc_RuntimeError;
  PyErr_SetObject(kind, message.ptr());
  throw py::error_already_set();
}

// For calls that compute, or wait for other ranks. A signal handler's exception comes first.
template <class Call>
void check_unlocked(const Call& call) {
  int code = HALOLAB_SUCCESS;
  {
    const py::gil_scoped_release unlocked;
    code = call();
  }
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  check(code);
}

// A 2-D, C-contiguous buffer. It cannot be freed or resized while this lives.
class Array {
 public:
  explicit Array(const py::buffer& buffer) : info_(buffer.request()) {
    array_ = {info_.ptr, static_cast<std::size_t>(info_.itemsize),
              static_cast<int>(info_.shape.at(1)), static_cast<int>(info_.shape[0]), 0};
  }
  const halolab_array* get() const { return &array_; }

 private:
  py::buffer_info info_;
  halolab_array array_{};
};

// Another thread can keep the interpreter's lock for 5 ms, so a solve asks for it only now and
// then.
int wants_stop(void* next_look) {
  auto& next = *static_cast<Clock::time_point*>(next_look);
  if (solves_must_stop || Clock::now() < next) return solves_must_stop ? 1 : 0;
  next = Clock::now() + std::chrono::milliseconds(50);
  const py::gil_scoped_acquire locked;
  return PyErr_CheckSignals();
}

void solve(Handle solver, const py::buffer& f, const py::object& guess, const py::buffer& u) {
  const Array source(f);
  const Array answer(u);
  std::optional<Array> first;
  if (!guess.is_none()) first.emplace(guess);
  thread_local Clock::time_point next_look;
  check(halolab_set_interrupt(as_solver(solver), wants_stop, &next_look));
  check_unlocked([&] {
    return halolab_solve(as_solver(solver), source.get(), first ? first->get() : nullptr,
                         answer.get());
  });
}

// A key with a dot goes into the table before the dot.
py::dict report(Handle solver) {
  const bindings::Report* found = nullptr;
  check(bindings::halolab_python_report(as_solver(solver), &found));
  py::dict values = py::cast(found->texts);
  for (const auto& [key, number] : found->numbers) {
    const std::size_t dot = key.find('.');
    py::dict table = values;
    if (dot != std::string::npos) {
      const py::str name(key.data(), dot);
      if (!values.contains(name)) values[name] = py::dict();
      table = values[name];
    }
    table[key.c_str() + (dot + 1)] = number;
  }
  return values;
}

// Its y and then its x, each with what makes a TileAxis.
py::list grid(Handle solver, Handle input) {
  bindings::GridAndTile found;
  check_unlocked(
      [&] { return bindings::halolab_python_grid(as_solver(solver), as_input(input), &found); });
  py::list directions;
  for (const halolab::labels::TargetAxis& each : found.grid) {
    const halolab::Range cells = each.name == 'x' ? found.tile.x : found.tile.y;
    const auto& [count, lower, upper, edges] = each.axis;
    const py::bytes graded(reinterpret_cast<const char*>(edges.data()),
                           edges.size() * sizeof(double));
    directions.append(py::make_tuple(each.name, count, lower, upper, graded,
                                     each.has_default_extent, each.in_degrees, each.was_reversed,
                                     cells.begin, cells.end));
  }
  return directions;
}

py::bytes regions(Handle solver) {
  std::vector<std::int16_t> numbers;
  check(bindings::halolab_python_regions(as_solver(solver), &numbers));
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(std::int16_t)};
}

// numpy's conversions follow the thread's rounding mode too.
void define_floating_point(py::module_& module) {
  py::class_<std::fenv_t>(module, "DefaultFloatingPoint", py::module_local())
      .def(py::init<>())
      .def("__enter__",
           [](std::fenv_t& callers) {
             std::fegetenv(&callers);
             std::fesetenv(FE_DFL_ENV);
           })
      .def("__exit__",
           [](const std::fenv_t& callers, const py::args&) { std::fesetenv(&callers); });
}

template <class Object, class Call>
Handle made_by(const Call& call) {
  Object* object = nullptr;
  check_unlocked([&] { return call(&object); });
  return reinterpret_cast<Handle>(object);
}

void define_inputs(py::module_& module) {
  module.def("input_create", [](int comm) {
    return made_by<halolab_input>(
        [&](auto* input) { return halolab_input_create_fortran(comm, input); });
  });
  module.def("input_create_alone",
             [] { return made_by<halolab_input>(halolab_input_create_alone); });
  module.def("input_destroy", [](Handle input) { check(halolab_input_destroy(as_input(input))); });
  module.def("agree", [](Handle solver, Handle input, const char* error) {
    check_unlocked(
        [&] { return bindings::halolab_python_agree(as_solver(solver), as_input(input), error); });
  });
  module.def("grid", grid);
  module.def("set_number", [](Handle input, const char* key, double number) {
    check(halolab_set_number(as_input(input), key, number));
  });
  module.def("set_text", [](Handle input, const char* key, const char* text) {
    check(halolab_set_text(as_input(input), key, text));
  });
  module.def("set_list", [](Handle input, const char* key, const py::buffer& numbers) {
    const py::buffer_info info = numbers.request();
    check(halolab_set_list(as_input(input), key, static_cast<const double*>(info.ptr),
                           static_cast<int>(info.size)));
  });
  module.def("set_positions", [](Handle input, const char* key,
                                 const halolab::labels::Coordinate& coordinate, bool is_list) {
    check(bindings::halolab_python_set_positions(as_input(input), key, &coordinate, is_list));
  });
  module.def("has", [](Handle solver, Handle input, const char* key) {
    bool has = false;
    check(bindings::halolab_python_has(as_solver(solver), as_input(input), key, &has));
    return has;
  });
  module.def("set_texts", [](Handle input, const char* key, const std::vector<std::string>& texts) {
    std::vector<const char*> pointers;
    pointers.reserve(texts.size());
    for (const std::string& text : texts) pointers.push_back(text.c_str());
    check(halolab_set_texts(as_input(input), key, pointers.data(), static_cast<int>(texts.size())));
  });
  module.def("set_array", [](Handle input, const char* key, const py::buffer& array) {
    check(halolab_set_array(as_input(input), key, Array(array).get()));
  });
}

void define_solvers(py::module_& module) {
  module.def("solver_create", [](Handle input) {
    return made_by<halolab_solver>(
        [&](auto* solver) { return halolab_solver_create(as_input(input), solver); });
  });
  module.def("solver_update", [](Handle solver, Handle changes) {
    check_unlocked([&] { return halolab_solver_update(as_solver(solver), as_input(changes)); });
  });
  module.def("solver_destroy", [](Handle solver) {
    check_unlocked([&] { return halolab_solver_destroy(as_solver(solver)); });
  });
  module.def("regions", regions);
  module.def("evaluate", [](Handle solver, const char* expression, const py::buffer& values) {
    const Array array(values);
    check_unlocked([&] { return halolab_evaluate(as_solver(solver), expression, array.get()); });
  });
  module.def("solve", solve);
  module.def("report", report);
  module.def("fluxes", [](Handle solver, const py::buffer& x, const py::buffer& y) {
    const Array along_x(x);
    const Array along_y(y);
    check_unlocked(
        [&] { return halolab_get_fluxes(as_solver(solver), along_x.get(), along_y.get()); });
  });
  module.def("stop_solves", [](bool stop) { solves_must_stop = stop; });
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.def("version", halolab_version);
  module.def("mpi_version", halolab_mpi_version);
  define_inputs(module);
  define_solvers(module);
  define_floating_point(module);
  bindings::define_labels(module);
}
