#include "halolab/io/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/io/checkpoint_header.hpp"
#include "halolab/io/draft.hpp"
#include "halolab/io/field_file.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::io {
namespace {

std::string quoted_part(const Fingerprint& fingerprint, const std::string& part) {
  constexpr std::size_t longest = 60;
  const auto found = fingerprint.find(part);
  if (found == fingerprint.end()) return "absent";
  const std::string& text = found->second;
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

void require_same_problem(const Fingerprint& stored, const Fingerprint& wanted) {
  Fingerprint all = stored;
  all.insert(wanted.begin(), wanted.end());
  std::vector<std::string> differences;
  for (const auto& [part, text] : all) {
    if (stored.contains(part) && wanted.contains(part) && wanted.at(part) == text) continue;
    differences.push_back(fmt::format("{} was {} and is now {}", part, quoted_part(stored, part),
                                      quoted_part(wanted, part)));
  }
  if (differences.empty()) return;
  throw Error(Fault::input,
              fmt::format("it is of a different problem: {}", fmt::join(differences, "; ")));
}

Field read_field(const hdf5::File& file, const std::string& name, const Box& whole, const Box& tile,
                 int halo) {
  const hdf5::Dataset dataset = hdf5::open_dataset(file.get(), name);
  if (hdf5::shape_of(dataset) != hdf5::shape_of(whole)) {
    throw Error(Fault::input, "its field " + name + " does not have the grid's shape");
  }
  const HostField field = make_host_field(name, tile, halo);
  hdf5::read_tile(dataset, whole, field);
  return to_device(field);
}

}  // namespace

Checkpoint::Checkpoint(const mpi::Communicator& comm, std::filesystem::path path,
                       Decomposition decomposition, Fingerprint fingerprint)
    : comm_(&comm),
      path_(std::move(path)),
      decomposition_(std::move(decomposition)),
      fingerprint_(std::move(fingerprint)) {}

void Checkpoint::write(const SolverState& state, Writing writing) const {
  bool outdone = false;
  mpi::agree(*comm_, [&] { outdone = comm_->is_root() && saved_iterations() > state.iterations; });
  if (comm_->any(outdone)) return;

  CheckpointHeader header{fingerprint_, state.iterations, state.history, state.numbers, {}};
  std::vector<TiledDataset> datasets;
  for (const auto& [name, field] : state.fields) {
    header.field_checksums[name] = checksum(*comm_, field);
    datasets.push_back({name, field, decomposition_});
  }
  const auto describe = [&](const hdf5::File& file) { write_header(file, header); };
  write_field_file(*comm_, path_, datasets, describe, writing);
}

std::optional<SolverState> Checkpoint::read(int halo) const {
  bool found = false;
  mpi::agree(*comm_, [&] { found = comm_->is_root() && exists(path_); });
  if (!comm_->any(found)) return std::nullopt;

  CheckpointHeader header;
  std::map<std::string, Field> fields;
  mpi::agree(*comm_, [&] {
    try {
      const hdf5::File file = hdf5::open_to_read(path_);
      header = read_header(file);
      require_same_problem(header.fingerprint, fingerprint_);
      const Box tile = decomposition_.tile(comm_->rank());
      for (const auto& [name, expected] : header.field_checksums) {
        fields[name] = read_field(file, name, decomposition_.box(), tile, halo);
      }
    } catch (const Error& error) {
      // What HDF5 itself objects to is the file's structure, or the reading of it.
      const char* kind = error.fault() == Fault::system ? "it is damaged or unreadable: " : "";
      throw Error(Fault::input, refusal(kind + std::string(error.what())));
    }
  });
  for (const auto& [name, expected] : header.field_checksums) {
    if (checksum(*comm_, fields[name]) == expected) continue;
    throw SharedError(Fault::input,
                      refusal("it is damaged: its field " + name + " does not match its checksum"));
  }
  return SolverState{header.iterations, std::move(header.history), std::move(header.numbers),
                     std::move(fields)};
}

void Checkpoint::remove_up_to(std::int64_t iterations) const {
  mpi::agree(*comm_, [&] {
    if (!comm_->is_root()) return;
    remove_abandoned_drafts(path_);
    const std::optional<std::int64_t> saved = saved_iterations();
    if (saved && *saved <= iterations) std::filesystem::remove(real_path(path_));
  });
}

std::optional<std::int64_t> Checkpoint::saved_iterations() const {
  try {
    if (!exists(path_)) return std::nullopt;
    const CheckpointHeader header = read_header(hdf5::open_to_read(path_));
    if (header.fingerprint != fingerprint_) return std::nullopt;
    return header.iterations;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string Checkpoint::refusal(const std::string& reason) const {
  return fmt::format(
      "cannot restart from {}: {}. The file was left alone; move it away to start afresh",
      path_.string(), reason);
}

}  // namespace halolab::io
