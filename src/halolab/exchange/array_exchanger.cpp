#include "halolab/exchange/array_exchanger.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <exception>
#include <utility>

#include "halolab/field/floating_point.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/abandon.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab {
namespace {

// Collective.
void require_same_on_all_ranks(const mpi::Communicator& comm, const Signature& signature) {
  std::array<std::int64_t, 4> most{signature.cell_bytes, -std::int64_t{signature.cell_bytes},
                                   static_cast<std::int64_t>(signature.hash >> 1U),
                                   -static_cast<std::int64_t>(signature.hash >> 1U)};
  comm.allreduce(most.data(), most.size(), MPI_INT64_T, MPI_MAX);
  if (most[2] == -most[3]) return;
  const std::string difference =
      most[0] == -most[1]
          ? "differ between ranks"
          : fmt::format("have {} bytes a cell on one rank and {} on another", -most[1], most[0]);
  throw SharedError(Fault::input, "the arrays of an exchange " + difference +
                                      "; all ranks must give the same types and halos in the same "
                                      "order");
}

}  // namespace

ArrayExchanger::ArrayExchanger(const mpi::Communicator& comm, Decomposition decomposition,
                               const Halo& halo, const ExchangeOptions& options)
    : comm_(comm),
      whole_(std::move(decomposition)),
      tiles_of_peers_(whole_),
      tile_(whole_.tile(comm.rank())),
      halo_(halo),
      options_(options) {
  require_halo_fits(whole_, halo_);
}

// An exchange that is dropped unfinished is waited for, so that no message lands in freed memory.
// While an error unwinds it is not, since the other ranks may never send theirs.
ArrayExchanger::~ArrayExchanger() {
  const bool may_wait = std::uncaught_exceptions() == 0 || !options_.mode.overlaps();
  try {
    if (may_wait && stamps_travel_) finish_stamps();
    if (may_wait && in_use_ != nullptr) in_use_->exchanger.drop({exchanges_});
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody asked for these ghosts
  }
  const auto is_busy = [](const Kind& kind) { return kind.exchanger.has_messages_under_way(); };
  if (std::any_of(kinds_.begin(), kinds_.end(), is_busy)) mpi::abandon(own_comm_);
}

// Without a halo along x, or y, the lines of tiles never meet, and could not tell each other of a
// new kind. So each line exchanges as if it were alone.
void ArrayExchanger::keep_to_own_line() {
  Partition& across = halo_.x == 0 ? tiles_of_peers_.x : tiles_of_peers_.y;
  if ((halo_.x > 0 && halo_.y > 0) || across.tiles() == 1) return;
  const auto [column, row] = whole_.place(comm_.rank());
  const int line = halo_.x == 0 ? column : row;
  const mpi::InCall in_call("MPI_Comm_split");
  mpi::Comm split;
  mpi::check(MPI_Comm_split(comm_.get(), line, column + row, split.out()));
  own_comm_ = std::make_unique<mpi::Communicator>(split.get());
  own_comm_->set_waiting(comm_.waiting());
  across = Partition::even(across.range(line).size(), 1, /*periodic=*/false);
  tiles_of_peers_.rank_map = {};
}

// Where `start` returns early, other exchanges on the communicator could meet this one's messages
// out of turn: those of a second phase, those that follow an own mode's `compute`, or those that a
// mismatch between two kinds leaves behind.
void ArrayExchanger::move_to_own_communicator() {
  if (own_comm_ || comm_.size() == 1 || !options_.mode.overlaps()) return;
  own_comm_ = std::make_unique<mpi::Communicator>(comm_.get());
  own_comm_->set_waiting(comm_.waiting());
  for (Kind& kind : kinds_) kind.exchanger = exchanger_for(kind.shapes);
}

Exchanger ArrayExchanger::exchanger_for(std::span<const ArrayShape> shapes) const {
  Pattern pattern = pattern_for(tiles_of_peers_, halo_, Ghosts::with_corners, options_);
  pattern.payload = Payload::of(shapes);
  pattern.payload.has_room_for_stamp = true;
  std::vector<Layout> layouts;
  layouts.reserve(shapes.size());
  for (const ArrayShape& shape : shapes)
    layouts.push_back(layout_of_tile(pattern, peers().rank(), shape));
  return {peers(), pattern, layouts, options_};
}

std::size_t ArrayExchanger::add_kind(std::vector<ArrayShape> shapes) {
  const DefaultFloatingPoint arithmetic(DefaultFloatingPoint::this_thread);
  const Signature signature = Signature::of(shapes, halo_);
  require_same_on_all_ranks(peers(), signature);
  if (kinds_.empty()) keep_to_own_line();
  double halo_bytes = 0;
  for (const auto& [cell_bytes, halo] : shapes)
    halo_bytes += 1.0 * cell_bytes * (tile_.grown(halo).cells() - tile_.cells());
  if (peers().any(halo_bytes > 0x1p33))
    throw SharedError(Fault::input, "the halos of one exchange can have at most 8 GiB a rank");
  if (!kinds_.empty() || options_.corners == Corners::phases || options_.mode != Mode::overlap)
    move_to_own_communicator();
  Exchanger exchanger = exchanger_for(shapes);
  kinds_.push_back({std::move(shapes), signature, std::move(exchanger)});
  return kinds_.size() - 1;
}

std::vector<ArrayShape> ArrayExchanger::shapes_of(std::span<const AnyArray> arrays) const {
  if (arrays.empty()) throw Error(Fault::input, "an exchange needs at least one array");
  std::vector<ArrayShape> shapes;
  for (const AnyArray& array : arrays) {
    auto fault = array.fault_in_shape(tile_, halo_);
    if (!fault) fault = array.fault_in_layout();
    if (fault) {
      throw Error(Fault::input, fmt::format("array {} of the exchange on rank {} {}",
                                            shapes.size() + 1, comm_.rank(), *fault));
    }
    shapes.push_back({static_cast<std::int64_t>(array.cell_bytes), array.halo_around(tile_)});
  }
  if (std::all_of(shapes.begin(), shapes.end(),
                  [](const ArrayShape& each) { return each.halo == 0; }))
    throw Error(Fault::input,
                "the arrays of an exchange are only their tile; one must have a halo");
  return shapes;
}

// These few comparisons are all that a steady exchange spends on its arguments.
bool ArrayExchanger::is_of_kind(std::span<const AnyArray> arrays, const Kind& kind) const {
  const auto has_shape = [&](const AnyArray& array, const ArrayShape& shape) {
    const Box cells = tile_.grown(shape.halo);
    return std::cmp_equal(array.cell_bytes, shape.cell_bytes) &&
           std::cmp_equal(array.rows, cells.y.size()) &&
           std::cmp_equal(array.columns, cells.x.size()) && array.data != nullptr &&
           static_cast<std::ptrdiff_t>(array.row_bytes) >= cells.x.size() * shape.cell_bytes;
  };
  return std::equal(arrays.begin(), arrays.end(), kind.shapes.begin(), kind.shapes.end(),
                    has_shape);
}

std::size_t ArrayExchanger::first_kind(std::span<const AnyArray> arrays) {
  std::vector<ArrayShape> shapes;
  mpi::agree(comm_, [&] { shapes = shapes_of(arrays); });
  return add_kind(std::move(shapes));
}

std::size_t ArrayExchanger::other_kind(std::span<const AnyArray> arrays, Patience patience) {
  std::vector<ArrayShape> shapes;
  try {
    shapes = shapes_of(arrays);
  } catch (const Error&) {
    // The neighbours are told, or they would wait for this rank's cells.
    start_stamps({});
    finish_stamps();
    throw;
  }
  start_stamps(Signature::of(shapes, halo_));
  const auto known = std::find_if(kinds_.begin(), kinds_.end(),
                                  [&](const Kind& kind) { return kind.signature == given_; });
  // Another mode might block, in the real exchange, on a rank that has yet to finish the stamps.
  if (known == kinds_.end() || patience == Patience::may_wait || options_.mode != Mode::overlap) {
    finish_stamps();
    require_agreement();
  }
  return known != kinds_.end() ? known - kinds_.begin() : add_kind(std::move(shapes));
}

// The real exchange has the same tags, and MPI keeps its messages behind these.
void ArrayExchanger::start_stamps(const Signature& given) {
  given_ = given;
  kinds_[predicted_].exchanger.start(Stamp{exchanges_, given_});
  stamps_travel_ = true;
}

void ArrayExchanger::finish_stamps() {
  stamps_travel_ = false;
  Kind* const real = std::exchange(in_use_, nullptr);
  kinds_[predicted_].exchanger.finish();
  compare_with_neighbours(kinds_[predicted_]);
  // After a mismatch, a real exchange that has been started can never end.
  if (!mismatch_) in_use_ = real;
}

// Its wait also lets the caller read the ghosts on another stream, or through MPI.
void ArrayExchanger::compare_with_neighbours(const Kind& sent_as) {
  finish_kernels();
  for (const Link& link : sent_as.exchanger.links()) {
    const Stamp stamp = sent_as.exchanger.stamp_from(link);
    const Signature& theirs = stamp.exchange == exchanges_ ? stamp.given : sent_as.signature;
    if (theirs == given_ || mismatch_) continue;
    const int peer = whole_.neighbour(comm_.rank(), link.side).value();
    mismatch_ = mismatch_text(comm_.rank(), given_, peer, theirs);
  }
}

void ArrayExchanger::require_agreement() const {
  if (mismatch_) throw Error(Fault::input, *mismatch_);
}

void ArrayExchanger::require_usable() const {
  // Ranks further off have gone on, so the ranks no longer have a common past.
  if (mismatch_)
    throw Error(Fault::input, "this exchange cannot be used again, since " + *mismatch_);
}

void ArrayExchanger::begin(std::span<const AnyArray> arrays, Patience patience) {
  require_usable();
  if (in_use_ != nullptr)
    throw Error(Fault::input, "the previous halo exchange was never finished");
  ++exchanges_;
  std::size_t kind = predicted_ = predictor_.next();
  if (kinds_.empty()) {
    kind = first_kind(arrays);
  } else if (!is_of_kind(arrays, kinds_[kind])) {
    kind = other_kind(arrays, patience);
  }
  predictor_.record(kind);
  given_ = kinds_[kind].signature;
  rows_.clear();
  for (const AnyArray& array : arrays)
    rows_.push_back(
        {static_cast<std::byte*>(array.data), static_cast<std::ptrdiff_t>(array.row_bytes)});
  // A caller that gives up may free its arrays before it destroys the exchange.
  const bool returns_early = patience == Patience::returns_early && options_.mode.overlaps();
  kinds_[kind].exchanger.start(rows_, returns_early ? Lending::refused : Lending::allowed);
  in_use_ = &kinds_[kind];
}

void ArrayExchanger::exchange(std::span<const AnyArray> arrays) {
  begin(arrays, Patience::may_wait);
  finish();
}

void ArrayExchanger::start(std::span<const AnyArray> arrays) {
  begin(arrays, Patience::returns_early);
  for (const AnyArray& array : arrays) {
    if (array.owner) owners_.push_back(array.owner);
  }
}

bool ArrayExchanger::progress() {
  if (stamps_travel_ && kinds_[predicted_].exchanger.progress()) {
    finish_stamps();
    require_agreement();
  }
  return !stamps_travel_ && (in_use_ == nullptr || in_use_->exchanger.progress());
}

void ArrayExchanger::finish() {
  require_usable();
  if (in_use_ == nullptr) throw Error(Fault::input, "no halo exchange was started");
  if (stamps_travel_) finish_stamps();
  require_agreement();
  Kind& kind = *std::exchange(in_use_, nullptr);
  kind.exchanger.finish();
  compare_with_neighbours(kind);
  owners_.clear();
  require_agreement();
}

}  // namespace halolab
