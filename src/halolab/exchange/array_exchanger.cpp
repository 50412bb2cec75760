#include "halolab/exchange/array_exchanger.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>
#include <exception>
#include <utility>

#include "halolab/exchange/patches.hpp"
#include "halolab/field/for_each_cell.hpp"
#include "halolab/mpi/abandon.hpp"

namespace halolab {
namespace {

constexpr Box one_cell{{0, 1}, {0, 1}};

}  // namespace

ArrayExchanger::ArrayExchanger(const mpi::Communicator& comm, Decomposition decomposition, int halo,
                               const ExchangeOptions& options)
    : comm_(comm),
      decomposition_(std::move(decomposition)),
      tile_(decomposition_.tile(comm.rank())),
      halo_(halo),
      options_(options),
      stamps_(all_sides.size(), /*beside_fields=*/false) {
  require_halo_fits(decomposition_, halo_);
  const Links links({decomposition_, halo_, Corners::with}, comm_.rank());
  for (const Side side : all_sides) {
    if (links.on(side) != nullptr || links.wraps(side)) sides_.push_back(side);
  }
}

// An exchange that is dropped unfinished is waited for, which ends only if the neighbours agree.
ArrayExchanger::~ArrayExchanger() {
  try {
    if (check_ && std::uncaught_exceptions() == 0) finish_check();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): nobody asked for these ghosts
  }
}

void ArrayExchanger::require_usable() const {
  // Ranks further off have gone on, so the ranks no longer have a common past.
  if (mismatch_)
    throw Error(Fault::input, "this exchange cannot be used again, since " + *mismatch_);
}

void ArrayExchanger::require_fit(const AnyArray& array, std::size_t number) const {
  const auto refuse = [&](const std::string& reason) {
    throw Error(Fault::input, fmt::format("array {} of the exchange on rank {} {}", number,
                                          comm_.rank(), reason));
  };
  const Box haloed = tile_.grown(halo_);
  if (std::cmp_not_equal(array.rows, haloed.y.size()) ||
      std::cmp_not_equal(array.columns, haloed.x.size())) {
    refuse(
        fmt::format("has {} rows of {} cells, but the tile with its halo of {} has {} rows of {}",
                    array.rows, array.columns, halo_, haloed.y.size(), haloed.x.size()));
  }
  if (const auto fault = array.fault_in_layout()) refuse(*fault);
}

ArrayExchanger::Bundles& ArrayExchanger::bundles_for(std::size_t cell_bytes) {
  if (const auto known = bundles_.find(cell_bytes); known != bundles_.end()) return known->second;

  const auto bytes = static_cast<double>(cell_bytes);
  std::array largest{bytes, -bytes, bytes * (tile_.grown(halo_).cells() - tile_.cells())};
  comm_.allreduce(largest.data(), largest.size(), MPI_DOUBLE, MPI_MAX);
  const auto [most, minus_least, halo_bytes] = largest;
  if (most != -minus_least) {
    throw SharedError(
        Fault::input,
        fmt::format("the arrays of an exchange have {} bytes a cell on one rank and {} "
                    "on another; all ranks must give the same types",
                    -minus_least, most));
  }
  if (halo_bytes > 0x1p33)
    throw SharedError(Fault::input, "the halos of one exchange can have at most 8 GiB a rank");

  if (bundles_.size() == 1 && comm_.size() > 1 && bundles_.begin()->second.exchanger.overlaps())
    move_to_own_communicator();
  return add_bundles(cell_bytes);
}

// With a second size, a mismatch can leave messages under way. No other exchange must meet them.
void ArrayExchanger::move_to_own_communicator() {
  own_comm_ = std::make_unique<mpi::Communicator>(comm_.get());
  own_comm_->set_waiting(comm_.waiting());
  const std::size_t first_size = bundles_.begin()->first;
  bundles_.clear();
  add_bundles(first_size);
}

ArrayExchanger::Bundles& ArrayExchanger::add_bundles(std::size_t cell_bytes) {
  const Pattern pattern{.decomposition = decomposition_,
                        .halo = halo_,
                        .corners = Corners::with,
                        .bundled_bytes = static_cast<std::int64_t>(cell_bytes)};
  Exchanger exchanger(own_comm_ ? *own_comm_ : comm_, pattern, options_);
  Bundles bundles{
      make_field("bundles", pattern.field_tile(comm_.rank()), 0), {}, {}, std::move(exchanger)};
  const auto start_of = [&](const Box& box) {
    return &bundles.rows.cells()(box.x.begin, box.y.begin);
  };
  for (const Side side : all_sides) {
    bundles.outgoing[side] = start_of(pattern.sent(tile_, side));
    bundles.incoming[side] = start_of(pattern.received(tile_, side));
  }
  return bundles_.emplace(cell_bytes, std::move(bundles)).first->second;
}

// The real exchange has the same tags, and MPI keeps its messages behind these.
void ArrayExchanger::start_check(Bundles& predicted, const Stamp& stamp) {
  put_stamp(predicted, stamp);
  predicted_ = &predicted;
  (void)check_.emplace(predicted.exchanger.start(predicted.rows));
}

void ArrayExchanger::finish_check() {
  check_->finish();
  check_.reset();
  check_stamps(*predicted_);
}

void ArrayExchanger::put_stamp(Bundles& bundles, const Stamp& stamp) const {
  if (std::exchange(bundles.stamp, stamp) == stamp) return;
  *stamps_.data() = std::bit_cast<double>(stamp);
  Patches patches;
  for (const Side side : sides_) patches.add({stamps_.data()}, {bundles.outgoing[side]}, one_cell);
  patches.copy();
}

// Waits for all kernels.
void ArrayExchanger::check_stamps(const Bundles& bundles) {
  Patches patches;
  for (std::size_t n = 0; n < sides_.size(); ++n) {
    patches.add({bundles.incoming[sides_[n]]}, {stamps_.data() + n}, one_cell);
  }
  patches.copy();
  finish_kernels();
  for (std::size_t n = 0; n < sides_.size(); ++n) {
    const auto theirs = std::bit_cast<Stamp>(stamps_.data()[n]);
    if (theirs == bundles.stamp) continue;
    const Links links({decomposition_, halo_, Corners::with}, comm_.rank());
    mismatch_ = mismatch_text(comm_.rank(), bundles.stamp, links.on(sides_[n])->peer, theirs);
    // This rank or that neighbour may have started a real exchange, which can never end.
    if (pending_) mpi::abandon(pending_);
    pending_.reset();
    if (own_comm_) mpi::abandon(own_comm_);
    throw Error(Fault::input, *mismatch_);
  }
}

// In a bundle, one array's cells follow another's.
template <class Word>
void ArrayExchanger::copy_array(Way way, const AnyArray& array, std::size_t bytes_before) const {
  const auto words = [](std::size_t bytes) {
    return static_cast<std::ptrdiff_t>(bytes / sizeof(Word));
  };
  const Box haloed = tile_.grown(halo_);
  const std::ptrdiff_t pitch = words(array.row_bytes);
  BasicPatches<Word> patches;
  for (const Side side : sides_) {
    const Box part = way == Way::out ? rim(tile_, side, halo_) : ghosts(tile_, side, halo_);
    const Box shape{{0, static_cast<int>(part.x.size() * words(array.cell_bytes))}, part.y};
    const BasicRows<Word> in_array{static_cast<Word*>(array.data) +
                                       (part.y.begin - haloed.y.begin) * pitch +
                                       (part.x.begin - haloed.x.begin) * words(array.cell_bytes),
                                   pitch};
    double* const after_stamp = (way == Way::out ? in_use_->outgoing : in_use_->incoming)[side] + 1;
    const BasicRows<Word> in_bundle{
        reinterpret_cast<Word*>(after_stamp) + part.cells() * words(bytes_before), shape.x.size()};
    way == Way::out ? patches.add(in_array, in_bundle, shape)
                    : patches.add(in_bundle, in_array, shape);
  }
  patches.copy();
}

// Each array moves in the widest words that suit all of its addresses.
void ArrayExchanger::copy_arrays(Way way) const {
  std::size_t bytes_before = 0;
  for (const AnyArray& array : arrays_) {
    const std::size_t addresses = reinterpret_cast<std::uintptr_t>(array.data) | array.cell_bytes |
                                  array.row_bytes | bytes_before;
    if (addresses % 8 == 0) {
      copy_array<Word<8>>(way, array, bytes_before);
    } else if (addresses % 4 == 0) {
      copy_array<Word<4>>(way, array, bytes_before);
    } else {
      copy_array<Word<1>>(way, array, bytes_before);
    }
    bytes_before += array.cell_bytes;
  }
}

void ArrayExchanger::start(std::span<const AnyArray> arrays) {
  require_usable();
  if (pending_) throw Error(Fault::input, "the previous halo exchange was never finished");
  if (arrays.empty()) throw Error(Fault::input, "an exchange needs at least one array");
  std::size_t cell_bytes = 0;
  for (std::size_t n = 0; n < arrays.size(); ++n) {
    require_fit(arrays[n], n + 1);
    cell_bytes += arrays[n].cell_bytes;
  }
  const Stamp stamp = Stamp::of(arrays);
  const std::size_t predicted = predictor_.next();
  if (predicted != 0 && predicted != cell_bytes) {
    start_check(bundles_.at(predicted), stamp);
    const bool would_wait = !bundles_.contains(cell_bytes) || !predicted_->exchanger.overlaps();
    if (would_wait) finish_check();
  }
  Bundles& bundles = bundles_for(cell_bytes);
  predictor_.record(cell_bytes);
  put_stamp(bundles, stamp);
  in_use_ = &bundles;
  arrays_.assign(arrays.begin(), arrays.end());
  copy_arrays(Way::out);
  (void)pending_.emplace(bundles.exchanger.start(bundles.rows));
}

bool ArrayExchanger::progress() {
  if (check_ && check_->progress()) finish_check();
  return !check_ && (!pending_ || pending_->progress());
}

void ArrayExchanger::finish() {
  require_usable();
  if (!pending_) throw Error(Fault::input, "no halo exchange was started");
  if (check_) finish_check();
  pending_->finish();
  pending_.reset();
  copy_arrays(Way::in);
  // Its wait also lets the caller read the ghosts on another stream, or through MPI.
  check_stamps(*in_use_);
  arrays_.clear();
}

}  // namespace halolab
