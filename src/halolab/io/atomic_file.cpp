#include "halolab/io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <random>
#include <string>
#include <system_error>
#include <thread>

#include "halolab/error.hpp"

namespace halolab::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view partial_suffix = ".partial";
constexpr std::string_view lock_suffix = ".lock";
constexpr std::size_t tag_length = 8;

// The name is cut short so that the partial file of any legal name has a legal name.
std::string partial_prefix(const fs::path& target) {
  return "." + target.filename().string().substr(0, 200) + ".";
}

fs::path beside(const fs::path& target, std::string_view tag, std::string_view suffix) {
  return target.parent_path() / fmt::format("{}{}{}", partial_prefix(target), tag, suffix);
}

// The tag in the name of one of the target's partial files or lock files.
std::optional<std::string> tag_of(const fs::path& target, const fs::path& file) {
  const std::string prefix = partial_prefix(target);
  const std::string stem = file.stem();
  if (file.extension() != partial_suffix && file.extension() != lock_suffix) return std::nullopt;
  if (stem.size() != prefix.size() + tag_length || !stem.starts_with(prefix)) return std::nullopt;
  return stem.substr(prefix.size());
}

void remove_if_abandoned(const fs::path& partial, const fs::path& lock_file) {
  const LockFile lock(lock_file);
  // Without locks, only its age can tell that nobody is writing it.
  const auto idle = [&] { return fs::file_time_type::clock::now() - fs::last_write_time(partial); };
  if (lock.claim() == Descriptor::Claim::ours ||
      (lock.claim() == Descriptor::Claim::unsupported && idle() > std::chrono::hours(1))) {
    fs::remove(partial);
  }
}

// Renaming would replace a device, or a file that its owner made read-only.
void require_replaceable(const fs::path& target) {
  if (!fs::exists(target)) {
    if (fs::is_directory(target.parent_path())) return;
    throw Error(Fault::input, "there is no folder " + target.parent_path().string());
  }
  if (fs::is_directory(target)) throw Error(Fault::input, "it is a folder");
  if (!fs::is_regular_file(target)) throw Error(Fault::input, "it is not a plain file");
  check_system_call(::access(target.c_str(), W_OK));
}

// Makes a rename last through a power cut. A folder may be writable and not readable.
void sync_folder(const fs::path& folder) {
  if (::access(folder.c_str(), R_OK) == 0) Descriptor(folder, O_RDONLY).sync();
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& target) : target_(real_path(target)) {
  require_replaceable(target_);
  remove_abandoned_partial_files(target_);
  std::random_device random;
  std::string tag;
  // Until the new lock file is claimed, another job can take it for abandoned.
  do {
    tag = fmt::format("{:0{}x}", random(), tag_length);
  } while (lock_.emplace(beside(target_, tag, lock_suffix)).taken());
  path_ = beside(target_, tag, partial_suffix);
  file_.emplace(path_, O_WRONLY | O_CREAT | O_EXCL);
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void AtomicFile::publish_as(const fs::path& name) {
  const fs::path real = real_path(name);
  std::error_code ignored;
  const fs::file_status old = fs::status(real, ignored);
  if (fs::exists(old)) fs::permissions(path_, old.permissions(), ignored);
  file_->sync();
  fs::rename(path_, real);
  lock_.reset();
  sync_folder(real.parent_path());
}

bool AtomicFile::publish_unless_taken(const fs::path& name) {
  const fs::path real = real_path(name);
  file_->sync();
  std::error_code unlinked;
  fs::create_hard_link(path_, real, unlinked);
  if (unlinked && fs::exists(real)) return false;
  // Between two links to one file, renaming does nothing, and the destructor removes ours.
  publish_as(real);
  return true;
}

void remove_abandoned_partial_files(const fs::path& target) {
  const fs::path real = real_path(target);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(real.parent_path(), unreadable)) {
    const std::optional<std::string> tag = tag_of(real, entry.path());
    if (!tag) continue;
    try {
      remove_if_abandoned(beside(real, *tag, partial_suffix), beside(real, *tag, lock_suffix));
    } catch (const std::runtime_error&) {
      continue;  // It is another user's, or another job has just removed it.
    }
  }
}

void while_locked(const fs::path& target, const std::function<void()>& work) {
  // It is as long as a partial file's tag, so that a killed job's lock file is cleared away too.
  constexpr std::string_view tag = "renaming";
  static_assert(tag.size() == tag_length);
  // A job that is suspended with the lock must not hold up the others for ever.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  std::optional<LockFile> lock;
  try {
    const fs::path lock_file = beside(real_path(target), tag, lock_suffix);
    while (lock.emplace(lock_file).taken() && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
  } catch (const std::runtime_error&) {
    lock.reset();  // The lock file is another user's, which is no reason to lose the work.
  }
  work();
}

fs::path real_path(const fs::path& path) {
  constexpr int most_links = 40;  // as in Linux
  fs::path real = fs::absolute(path);
  for (int links = 0; links <= most_links; ++links) {
    real = fs::weakly_canonical(real);
    // A link to a file that does not exist yet is the only kind left.
    if (!fs::is_symlink(real)) return real;
    real = real.parent_path() / fs::read_symlink(real);
  }
  throw fs::filesystem_error("cannot resolve", path,
                             std::make_error_code(std::errc::too_many_symbolic_link_levels));
}

void while_writing(const fs::path& target, const std::function<void()>& work) {
  const std::string context = "cannot write " + target.string() + ": ";
  try {
    work();
  } catch (const SharedError& error) {
    throw SharedError(error.fault(), context + error.what());
  } catch (const Error& error) {
    throw Error(error.fault(), context + error.what());
  } catch (const fs::filesystem_error& error) {
    throw Error(fault_of(error.code().value()), context + error.code().message());
  }
}

}  // namespace halolab::io
