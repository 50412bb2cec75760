#include "for_python.hpp"

#include <utility>

#include "guarded.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::bindings {

extern "C" {

int halolab_python_agree(const halolab_solver* solver, const halolab_input* input,
                         const char* error) {
  return guarded_moves([&] {
    if (solver != nullptr) find(solver)->require_idle();
    mpi::agree(solver != nullptr ? find(solver)->comm() : find(input)->comm(), [&] {
      if (error != nullptr) throw Error(Fault::input, error);
    });
  });
}

int halolab_python_grid(const halolab_solver* solver, const halolab_input* input,
                        GridAndTile* found) {
  return guarded([&] {
    if (input == nullptr) {
      *found = {target_of(find(solver)->config()), find(solver)->tile()};
      return;
    }
    const Input keys =
        solver != nullptr ? find(solver)->input().changed_by(*find(input)) : *find(input);
    const Config config = keys.config();
    const Decomposition tiles =
        solver != nullptr ? find(solver)->tiles_under(keys, config) : keys.tiles(config);
    *found = {target_of(config), tiles.tile(keys.comm().rank())};
  });
}

int halolab_python_set_positions(halolab_input* input, const char* key,
                                 const labels::Coordinate* coordinate, bool is_list) {
  return guarded([&] {
    labels::Coordinate description = *coordinate;
    labels::Positions positions{std::exchange(description.values, {}), coordinate->single_precision,
                                counts_downward(*coordinate), is_list};
    find(input)->set_positions(key, std::move(positions), std::move(description));
  });
}

int halolab_python_has(const halolab_solver* solver, const halolab_input* input, const char* key,
                       bool* has) {
  return guarded([&] { *has = find(solver)->input().changed_by(*find(input)).has(key); });
}

int halolab_python_regions(const halolab_solver* solver, std::vector<std::int16_t>* numbers) {
  return guarded([&] { *numbers = find(solver)->region_numbers(); });
}

int halolab_python_report(const halolab_solver* solver, const Report** report) {
  return guarded_moves([&] { *report = &find(solver)->report(); });
}

}  // extern "C"
}  // namespace halolab::bindings
