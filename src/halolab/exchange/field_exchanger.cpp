#include "halolab/exchange/field_exchanger.hpp"

#include "halolab/error.hpp"
#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

constexpr std::ptrdiff_t double_bytes = sizeof(double);

Exchanger exchanger_of_fields(const mpi::Communicator& comm, const Pattern& pattern,
                              const ExchangeOptions& options) {
  const Box storage = storage_box(pattern.decomposition.tile(comm.rank()), pattern.halo.x);
  Layout layout = layout_of_tile(pattern, comm.rank(), {double_bytes, pattern.halo});
  layout.pitch = storage.x.size() * double_bytes;
  layout.holds_doubles = true;
  return {comm, pattern, {&layout, 1}, options};
}

}  // namespace

FieldExchanger::FieldExchanger(const mpi::Communicator& comm, const Decomposition& decomposition,
                               int halo, Ghosts needed, const ExchangeOptions& options)
    : tile_(decomposition.tile(comm.rank())),
      halo_(halo),
      exchanger_(
          exchanger_of_fields(comm, pattern_for(decomposition, halo, needed, options), options)) {}

FieldExchanger::~FieldExchanger() {
  if (exchanger_.has_messages_under_way()) mpi::abandon(in_flight_);
}

Rows FieldExchanger::rows_of(const Field& field) const {
  if (tile_.empty() || field.tile() != tile_ || field.halo() != halo_)
    throw Error(Fault::input, "the field does not have the tile and halo of its exchanger");
  const Cells cells = field.cells();
  return {reinterpret_cast<std::byte*>(&cells(tile_.x.begin - halo_, tile_.y.begin - halo_)),
          cells.pitch * double_bytes};
}

void FieldExchanger::keep_alive(const Field& field) {
  if (in_flight_.data() == nullptr) in_flight_ = field.view();
}

void FieldExchanger::start(const Field& field) {
  const Rows rows = rows_of(field);
  keep_alive(field);
  exchanger_.start({&rows, 1});
}

// The caller keeps the field alive here, which saves the atomic counting of a view's references.
void FieldExchanger::exchange(const Field& field) {
  const Rows rows = rows_of(field);
  try {
    exchanger_.start({&rows, 1});
    exchanger_.finish();
  } catch (...) {
    keep_alive(field);
    throw;
  }
}

void FieldExchanger::finish() {
  exchanger_.finish();
  in_flight_ = {};
}

}  // namespace halolab
