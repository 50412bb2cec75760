#include "halolab/io/draft.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <random>
#include <string>
#include <system_error>

#include "halolab/error.hpp"

namespace halolab::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_suffix = ".partial";
constexpr std::size_t random_digits = 8;

// Cut short so that the draft of any legal name has a legal name.
std::string draft_prefix(const fs::path& target) {
  return "." + target.filename().string().substr(0, 200) + ".";
}

bool is_draft_of(const fs::path& target, const std::string& name) {
  const std::string prefix = draft_prefix(target);
  return name.size() == prefix.size() + random_digits + draft_suffix.size() &&
         name.starts_with(prefix) && name.ends_with(draft_suffix);
}

void remove_if_abandoned(const fs::path& draft) {
  const Descriptor file(draft, O_WRONLY | O_NONBLOCK | O_NOFOLLOW);
  const Descriptor::Claim claim = file.claim();
  // Without locks, only its age can tell that nobody is writing it.
  const auto idle = fs::file_time_type::clock::now() - fs::last_write_time(draft);
  if (claim == Descriptor::Claim::ours ||
      (claim == Descriptor::Claim::unsupported && idle > std::chrono::hours(1))) {
    fs::remove(draft);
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

Draft::Draft(const fs::path& target) : target_(real_path(target)) {
  require_replaceable(target_);
  remove_abandoned_drafts(target_);
  std::random_device random;
  // Until it is claimed, another job can take the new file for abandoned, and remove it.
  do {
    path_ = target_.parent_path() / fmt::format("{}{:0{}x}{}", draft_prefix(target_), random(),
                                                random_digits, draft_suffix);
    file_.emplace(path_, O_WRONLY | O_CREAT | O_EXCL);
  } while (file_->claim() == Descriptor::Claim::taken || !fs::exists(path_));
}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void Draft::publish() {
  std::error_code ignored;
  const fs::file_status old = fs::status(target_, ignored);
  if (fs::exists(old)) fs::permissions(path_, old.permissions(), ignored);
  file_->sync();
  fs::rename(path_, target_);
  sync_folder(target_.parent_path());
}

void remove_abandoned_drafts(const fs::path& target) {
  const fs::path real = real_path(target);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(real.parent_path(), unreadable)) {
    if (!is_draft_of(real, entry.path().filename().string())) continue;
    try {
      remove_if_abandoned(entry.path());
    } catch (const std::runtime_error&) {
      continue;  // It is another user's, or another job has just removed it.
    }
  }
}

fs::path real_path(const fs::path& path) {
  const fs::path real = fs::weakly_canonical(fs::absolute(path));
  // A link to a file that does not exist yet is the only kind left.
  return fs::is_symlink(real) ? real_path(real.parent_path() / fs::read_symlink(real)) : real;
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
