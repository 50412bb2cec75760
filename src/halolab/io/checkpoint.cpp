#include "halolab/io/checkpoint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>
#include <vector>

#include "halolab/error.hpp"
#include "halolab/field/statistics.hpp"
#include "halolab/io/checkpoint_header.hpp"
#include "halolab/io/files.hpp"
#include "halolab/io/hdf5_data.hpp"
#include "halolab/io/hdf5_file.hpp"
#include "halolab/io/sibling.hpp"
#include "halolab/mpi/agree.hpp"

namespace halolab::io {
namespace {

using Path = std::filesystem::path;

std::string quoted_part(const Fingerprint& fingerprint, const std::string& part) {
  constexpr std::size_t longest = 60;
  const auto found = fingerprint.find(part);
  if (found == fingerprint.end()) return "absent";
  const std::string& text = found->second;
  return text.size() <= longest ? text : text.substr(0, longest) + "...";
}

std::string differences_between(const Fingerprint& stored, const Fingerprint& wanted) {
  Fingerprint all = stored;
  all.insert(wanted.begin(), wanted.end());
  std::vector<std::string> differences;
  for (const auto& [part, text] : all) {
    if (stored.contains(part) && wanted.contains(part) && wanted.at(part) == text) continue;
    differences.push_back(fmt::format("{} was {} and is now {}", part, quoted_part(stored, part),
                                      quoted_part(wanted, part)));
  }
  return fmt::format("of a different problem: {}", fmt::join(differences, "; "));
}

std::string refusal(const Path& file, const std::string& reason) {
  return fmt::format(
      "cannot restart from {}: {}. The file was left alone; move it away to start afresh",
      file.string(), reason);
}

// The mark is a file of its own, since a checkpoint is never changed by another problem's run.
Path superseded_mark(const Path& file) { return file.string() + ".superseded"; }

void remove_mark(const Path& file) {
  std::error_code absent;
  std::filesystem::remove(superseded_mark(file), absent);
}

std::vector<Path> with_siblings(const Path& path) {
  std::vector<Path> files = siblings_of(path);
  files.insert(files.begin(), path);
  return files;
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

Checkpoint::Checkpoint(const mpi::Communicator& comm, Path path, CellPositions positions,
                       Decomposition decomposition, Fingerprint fingerprint, JobRecord job)
    : comm_(&comm),
      path_(std::move(path)),
      positions_(std::move(positions)),
      decomposition_(std::move(decomposition)),
      fingerprint_(std::move(fingerprint)),
      job_(std::move(job)) {}

Checkpoint Checkpoint::at(Path path) const {
  return {*comm_, std::move(path), positions_, decomposition_, fingerprint_, job_};
}

Checkpoint Checkpoint::with(const std::string& part, std::string_view text) const {
  Checkpoint other = *this;
  other.fingerprint_[part] = text;
  return other;
}

OutputTarget Checkpoint::inherit(OutputTarget target) {
  using Time = std::filesystem::file_time_type;
  mpi::on_root(*comm_, [&] {
    const auto earlier = header_of(furthest_file());
    if (!earlier || earlier->job.output != job_.output ||
        !has_other_input(target.path, earlier->job.input))
      return;
    job_.output_written = earlier->job.output_written;
    target.last_written = Time(Time::duration(earlier->job.output_written));
  });
  return target;
}

Path Checkpoint::write(const SolverState& state, Writing writing) const {
  bool outdone = false;
  JobRecord job = job_;
  Path file = mpi::root_text(*comm_, [&] {
    const Path furthest = furthest_file();
    outdone = iterations_in(furthest) > state.iterations;
    // A job with tighter tolerances can go on from this state as well as from its own.
    if (const auto earlier = header_of(furthest);
        earlier && !job.tolerances.imply(earlier->job.tolerances))
      job.tolerances = earlier->job.tolerances;
    return outdone ? furthest : file_to_write();
  });
  if (comm_->any(outdone)) return file;

  CheckpointHeader header{fingerprint_, state.iterations, state.history, state.numbers, {}, job};
  std::vector<TiledDataset> datasets;
  for (const auto& [name, field] : state.fields) {
    header.field_checksums[name] = checksum(*comm_, field);
    datasets.push_back({name, field, decomposition_});
  }
  const auto describe = [&](const hdf5::File& partial) {
    write_header(partial, header);
    write_coordinates(partial, positions_);
    attach_coordinates(partial, "u");
  };
  Path published;
  write_field_file(*comm_, file, datasets, describe, writing,
                   [&](AtomicFile& partial) { published = publish(partial); });
  return mpi::root_text(*comm_, [&] { return published; });
}

std::optional<SolverState> Checkpoint::read(int halo) const {
  const Path path = mpi::root_text(*comm_, [&] { return file_to_read(); });
  if (path.empty()) return std::nullopt;

  CheckpointHeader header;
  std::map<std::string, Field> fields;
  mpi::agree(*comm_, [&] {
    try {
      const hdf5::File file = hdf5::open_to_read(path);
      header = read_header(file, job_);
      if (header.fingerprint != fingerprint_)
        throw Error(Fault::input, "it is " + differences_between(header.fingerprint, fingerprint_));
      const Box tile = decomposition_.tile(comm_->rank());
      for (const auto& [name, expected] : header.field_checksums) {
        fields[name] = read_field(file, name, decomposition_.box(), tile, halo);
      }
    } catch (const Error& error) {
      // What HDF5 itself objects to is the file's structure, or the reading of it.
      const char* kind = error.fault() == Fault::system ? "it is damaged or unreadable: " : "";
      throw Error(Fault::input, refusal(path, kind + std::string(error.what())));
    }
  });
  for (const auto& [name, expected] : header.field_checksums) {
    if (checksum(*comm_, fields[name]) == expected) continue;
    throw SharedError(Fault::input, refusal(path, "it is damaged: its field " + name +
                                                      " does not match its checksum"));
  }
  return SolverState{header.iterations, std::move(header.history), std::move(header.numbers),
                     std::move(fields)};
}

std::string Checkpoint::supersede_others() const {
  return mpi::root_text(*comm_, [&] {
    std::vector<std::string> names;
    for (const Path& file : files_of_earlier_inputs()) {
      write_text_file(superseded_mark(file),
                      "This checkpoint's command has since run with another input.\n");
      names.push_back(file);
    }
    return fmt::format("{}", fmt::join(names, ", "));
  });
}

Path Checkpoint::remove_up_to(std::int64_t iterations) const {
  return mpi::root_text(*comm_, [&] {
    Path unmet;
    for (const Path& file : {path_, sibling()}) {
      remove_abandoned_partial_files(file);
      const auto saved = header_of(file);
      if (!saved || saved->fingerprint != fingerprint_ || saved->iterations > iterations) continue;
      if (!job_.tolerances.imply(saved->job.tolerances)) {
        unmet = file;
      } else {
        std::filesystem::remove(real_path(file));
        remove_mark(file);
      }
    }
    return unmet;
  });
}

Path Checkpoint::file() const {
  return mpi::root_text(*comm_, [&] { return furthest_file(); });
}

std::string Checkpoint::other_problem() const {
  return mpi::root_text(*comm_, [&]() -> std::string {
    for (const Path& file : with_siblings(path_)) {
      const auto header = header_of(file);
      if (!header || header->fingerprint == fingerprint_) continue;
      return file.string() + " is " + differences_between(header->fingerprint, fingerprint_);
    }
    return {};
  });
}

Path Checkpoint::sibling() const { return sibling_of(path_, text_of(fingerprint_)); }

// Nothing if the file is absent, or is not a checkpoint that can be read.
std::optional<CheckpointHeader> Checkpoint::header_of(const Path& file) const {
  try {
    if (!exists(file)) return std::nullopt;
    return read_header(hdf5::open_to_read(file), job_);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Nothing unless the file is a checkpoint of this problem.
std::optional<std::int64_t> Checkpoint::iterations_in(const Path& file) const {
  const auto header = header_of(file);
  if (!header || header->fingerprint != fingerprint_) return std::nullopt;
  return header->iterations;
}

Path Checkpoint::furthest_file() const {
  const std::optional<std::int64_t> at_path = iterations_in(path_);
  if (iterations_in(sibling()) > at_path) return sibling();
  return at_path ? path_ : Path();
}

// The checkpoints of other problems that this command wrote, and that are not yet superseded.
std::vector<Path> Checkpoint::files_of_earlier_inputs() const {
  std::vector<Path> files = with_siblings(path_);
  std::erase_if(files, [&](const Path& file) {
    const auto header = header_of(file);
    return !header || header->fingerprint == fingerprint_ || header->job.command != job_.command ||
           exists(superseded_mark(file));
  });
  return files;
}

// This problem's checkpoint, or else a file that `read` must refuse, if there is either.
Path Checkpoint::file_to_read() const {
  if (Path own = furthest_file(); !own.empty()) return own;
  for (const Path& file : {sibling(), path_}) {
    // It looks twice, since a job that ends removes its checkpoint, perhaps during the reading.
    if (exists(file) && !header_of(file) && exists(file)) return file;
  }
  const std::vector<Path> earlier = files_of_earlier_inputs();
  return earlier.empty() ? Path() : earlier.front();
}

// A problem that has moved to its sibling stays there, so that it never has two checkpoints.
Path Checkpoint::file_to_write() const {
  const bool is_free = !exists(path_) && !exists(sibling());
  return is_free || iterations_in(path_) ? path_ : sibling();
}

// Another job may have taken the path while the partial file was written, or be taking it.
Path Checkpoint::publish(AtomicFile& partial) const {
  Path file = file_to_write();
  const bool claims_path = file == path_ && !iterations_in(path_);
  if (!claims_path || !partial.publish_unless_taken(path_)) {
    if (claims_path) file = file_to_write();
    partial.publish_as(file);
  }
  remove_mark(file);
  return file;
}

}  // namespace halolab::io
