// The C interface.
#include "halolab/halolab.h"

#include <iterator>

#include "guarded.hpp"
#include "halolab/input/spelling.hpp"
#include "halolab/mpi/lifetime.hpp"

namespace halolab::bindings {
namespace {

template <class T>
T* not_null(T* pointer, const char* what) {
  if (pointer == nullptr) throw Error(Fault::input, std::string(what) + " is a null pointer");
  return pointer;
}

template <class T>
T& result(T* place) {
  return *not_null(place, "the place for the result");
}

template <class T>
std::span<const T> list_of(const T* first, int count) {
  if (count < 0) throw Error(Fault::input, "the count is negative");
  return {count > 0 ? not_null(first, "the list") : first, static_cast<std::size_t>(count)};
}

// What is no list is one without arrays, which the exchange refuses and tells its neighbours of.
std::span<const halolab_array> arrays_of(const halolab_array* first, int count) {
  return {first, first != nullptr && count > 0 ? static_cast<std::size_t>(count) : 0};
}

// A failure leaves a null handle, which is safe to destroy.
template <class Object, class Handle, class Argument>
int create(Handle** handle, const Argument& argument) {
  return guarded([&] {
    result(handle) = nullptr;
    *handle = runtime().add<Handle>(std::make_shared<Object>(argument()));
  });
}

template <class Setter>
int set(halolab_input* input, const char* key, const Setter& setter) {
  return guarded([&] {
    const auto found = find(input);
    blamed_on(not_null(key, "the key"), [&] { setter(*found); });
  });
}

halolab_tile described(const Box& tile, const Grid& grid) {
  return {tile.x.begin, tile.y.begin, tile.x.size(),    tile.y.size(),
          grid.x.lower, grid.y.lower, grid.x.spacing(), grid.y.spacing()};
}

void write_edges(const Axis& axis, const Range& cells, double* edges) {
  for (int n = 0; n <= cells.size(); ++n) edges[n] = axis.edge(cells.begin + n);
}

template <class Value>
const Value& look_up(const std::map<std::string, Value>& values, const char* key) {
  const auto found = values.find(not_null(key, "the key"));
  if (found != values.end()) return found->second;
  std::vector<std::string> keys;
  keys.reserve(values.size());
  for (const auto& item : values) keys.push_back(item.first);
  throw Error(Fault::input, in_quotes(key) + ": unknown key; " + suggestion(key, keys));
}

}  // namespace

extern "C" {

const char* halolab_message() { return last_message.c_str(); }
const char* halolab_version() { return HALOLAB_VERSION; }

const char* halolab_mpi_version() {
  thread_local char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  return version;
}

int halolab_input_create(MPI_Comm comm, halolab_input** input) {
  return create<Input>(input, [&] { return runtime().join(comm); });
}

int halolab_input_create_fortran(MPI_Fint comm, halolab_input** input) {
  return create<Input>(input, [&] {
    mpi::require_running();
    return runtime().join(MPI_Comm_f2c(comm));
  });
}

int halolab_input_create_alone(halolab_input** input) {
  return create<Input>(input, [] { return runtime().alone(); });
}

int halolab_input_destroy(halolab_input* input) {
  return guarded([&] { runtime().remove<Input>(input, "input"); });
}

int halolab_set_number(halolab_input* input, const char* key, double number) {
  return set(input, key, [&](Input& keys) { keys.set_number(key, number); });
}

int halolab_set_text(halolab_input* input, const char* key, const char* text) {
  return set(input, key, [&](Input& keys) { keys.set_text(key, not_null(text, "the text")); });
}

int halolab_set_list(halolab_input* input, const char* key, const double* numbers, int count) {
  return set(input, key, [&](Input& keys) { keys.set_list(key, list_of(numbers, count)); });
}

int halolab_set_texts(halolab_input* input, const char* key, const char* const* texts, int count) {
  return set(input, key, [&](Input& keys) {
    std::vector<std::string> list;
    for (const char* text : list_of(texts, count)) list.emplace_back(not_null(text, "a text"));
    keys.set_texts(key, list);
  });
}

int halolab_set_array(halolab_input* input, const char* key, const halolab_array* array) {
  return set(input, key, [&](Input& keys) { keys.set_array(key, checked(array)); });
}

int halolab_input_tile(const halolab_input* input, halolab_tile* tile) {
  return guarded([&] {
    const mpi::Communicator& comm = find(input)->comm();
    const Config config = find(input)->config();
    const Box cells = find(input)->tiles(config).tile(comm.rank());
    result(tile) = described(cells, config.grid);
  });
}

int halolab_input_edges(const halolab_input* input, double* x, double* y) {
  return guarded([&] {
    const Config config = find(input)->config();
    const Box tile = find(input)->tiles(config).tile(find(input)->comm().rank());
    const DefaultFloatingPoint arithmetic(DefaultFloatingPoint::this_thread);
    write_edges(config.grid.x, tile.x, not_null(x, "x"));
    write_edges(config.grid.y, tile.y, not_null(y, "y"));
  });
}

int halolab_solver_create(const halolab_input* input, halolab_solver** solver) {
  return create<Solver>(solver, [&] { return *find(input); });
}

int halolab_solver_update(halolab_solver* solver, const halolab_input* changes) {
  return guarded([&] { find(solver)->update(*find(changes)); });
}

int halolab_solver_destroy(halolab_solver* solver) {
  return guarded([&] { runtime().remove<Solver>(solver, "solver"); });
}

int halolab_solver_tile(const halolab_solver* solver, halolab_tile* tile) {
  return guarded(
      [&] { result(tile) = described(find(solver)->tile(), find(solver)->config().grid); });
}

int halolab_evaluate(const halolab_solver* solver, const char* expression,
                     const halolab_array* values) {
  return guarded([&] { find(solver)->evaluate(not_null(expression, "the expression"), values); });
}

int halolab_solve(halolab_solver* solver, const halolab_array* f, const halolab_array* guess,
                  const halolab_array* u) {
  int verdict = HALOLAB_SUCCESS;
  const int code = guarded([&] {
    const auto found = find(solver);
    const Report& report = found->solve(f, guess, u);
    if (report.status == Status::not_converged || report.status == Status::diverged)
      verdict = fail(HALOLAB_UNSOLVED, report.texts.at("warning").c_str());
    if (report.status == Status::interrupted)
      verdict = fail(HALOLAB_INTERRUPTED, "the solve was interrupted");
  });
  return code != HALOLAB_SUCCESS ? code : verdict;
}

int halolab_set_interrupt(halolab_solver* solver, int (*stop)(void*), void* context) {
  return guarded_moves(
      [&] { find(solver)->stop = [=] { return stop != nullptr && stop(context) != 0; }; });
}

int halolab_get_number(const halolab_solver* solver, const char* key, double* number) {
  return guarded_moves([&] { result(number) = look_up(find(solver)->report().numbers, key); });
}

int halolab_get_text(const halolab_solver* solver, const char* key, const char** text) {
  return guarded_moves([&] { result(text) = look_up(find(solver)->report().texts, key).c_str(); });
}

int halolab_get_key(const halolab_solver* solver, int index, const char** key) {
  return guarded_moves([&] {
    const auto& numbers = find(solver)->report().numbers;
    const bool exists = index >= 0 && index < std::ssize(numbers);
    result(key) = exists ? std::next(numbers.begin(), index)->first.c_str() : nullptr;
  });
}

int halolab_get_fluxes(halolab_solver* solver, const halolab_array* x, const halolab_array* y) {
  return guarded([&] { find(solver)->write_fluxes(x, y); });
}

int halolab_exchange_create(const halolab_input* input, halolab_exchange** exchange) {
  return create<Exchange>(exchange, [&] { return *find(input); });
}

int halolab_exchange_destroy(halolab_exchange* exchange) {
  return guarded([&] { runtime().remove<Exchange>(exchange, "exchange"); });
}

int halolab_exchange_halos(halolab_exchange* exchange, const halolab_array* arrays, int count) {
  return guarded_moves([&] { find(exchange)->exchange(arrays_of(arrays, count)); });
}

int halolab_exchange_start(halolab_exchange* exchange, const halolab_array* arrays, int count) {
  return guarded_moves([&] { find(exchange)->start(arrays_of(arrays, count)); });
}

int halolab_exchange_progress(halolab_exchange* exchange, int* arrived) {
  return guarded_moves([&] { result(arrived) = find(exchange)->progress() ? 1 : 0; });
}

int halolab_exchange_finish(halolab_exchange* exchange) {
  return guarded_moves([&] { find(exchange)->finish(); });
}

}  // extern "C"
}  // namespace halolab::bindings
