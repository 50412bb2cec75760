#include "halolab/io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "halolab/io/atomic_file.hpp"
#include "io/support.hpp"

namespace halolab::io {
namespace {

namespace fs = std::filesystem;
using testing::contents;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;
using testing::save;

class Files : public ::testing::Test {
 protected:
  testing::ScratchFolder folder_{testing::alone()};
  fs::path target_ = folder_ / "report.json";
};

TEST_F(Files, AnUnpublishedPartialFileChangesNothing) {
  save(target_, "old");
  AtomicFile(target_).file().write("new");
  EXPECT_EQ(contents(target_), "old");
  EXPECT_THAT(folder_.listing(), ElementsAre("report.json"));
}

TEST_F(Files, ReplacingKeepsPermissions) {
  save(target_, "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target_, owner_only);
  write_text_file(target_, "new");
  EXPECT_EQ(contents(target_), "new");
  EXPECT_EQ(fs::status(target_).permissions(), owner_only);
}

TEST_F(Files, ASymbolicLinkIsWrittenThrough) {
  fs::create_symlink("elsewhere", target_);
  for (const char* text : {"while it dangles", "once it does not"}) {
    write_text_file(target_, text);
    EXPECT_TRUE(fs::is_symlink(target_));
    EXPECT_EQ(contents(folder_ / "elsewhere"), text);
  }
}

TEST_F(Files, APipeIsWrittenToAndNotReplaced) {
  ASSERT_EQ(mkfifo(target_.c_str(), 0600), 0);
  const Descriptor reader(target_, O_RDONLY | O_NONBLOCK);
  check_targets({target_}, {});
  write_text_file(target_, "text");
  std::string received(4, ' ');
  EXPECT_EQ(read(reader.get(), received.data(), received.size()), 4);
  EXPECT_EQ(received, "text");
  EXPECT_THAT(refusal([&] { check_plain_file(target_); }), HasSubstr("not a plain file"));
  EXPECT_TRUE(fs::is_fifo(target_));
}

TEST_F(Files, ALogBehindADescriptorIsAddedTo) {
  save(target_, "log, ");
  const Descriptor log(target_, O_WRONLY | O_APPEND);
  write_text_file("/dev/fd/" + std::to_string(log.get()), "report");
  EXPECT_EQ(contents(target_), "log, report");
}

TEST_F(Files, AnInputMayBeAPipeWithoutAName) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  EXPECT_NO_THROW(check_targets({target_}, {"/dev/fd/" + std::to_string(ends[0])}));
  for (const int end : ends) close(end);
}

TEST_F(Files, TwoWritersOfOneTargetEachPublishAWholeFile) {
  AtomicFile slow(target_);
  slow.file().write("the slow ");
  write_text_file(target_, "the quick job");
  EXPECT_EQ(contents(target_), "the quick job");
  slow.file().write("job");
  slow.publish();
  EXPECT_EQ(contents(target_), "the slow job");
}

TEST_F(Files, OnlyTheTargetsAbandonedPartialFilesAreRemoved) {
  save(folder_ / ".report.json.0badf00d.partial", "abandoned");
  save(folder_ / ".report.json.0badf00d.lock", "");
  save(folder_ / ".report.json.0ddba115.partial", "abandoned, and without its lock file");
  save(folder_ / ".report.json.renaming.lock", "");
  save(folder_ / ".other.json.0badf00d.partial", "another target's");
  check_targets({target_}, {});
  EXPECT_THAT(folder_.listing(), ElementsAre(".other.json.0badf00d.partial"));
}

TEST_F(Files, MpiIoMayLockAllOfAPartialFile) {
  const AtomicFile partial(target_);
  const Descriptor mpi_io(partial.path(), O_WRONLY);
  EXPECT_EQ(lockf(mpi_io.get(), F_TLOCK, 0), 0);
}

TEST_F(Files, WritersOfOneTargetTakeTurns) {
  std::atomic<int> inside = 0;
  std::atomic<int> overlaps = 0;
  const auto write_often = [&] {
    for (int time = 0; time < 20; ++time) {
      while_locked(target_, [&] {
        overlaps += inside++;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        --inside;
      });
    }
  };
  {
    const std::array jobs{std::jthread(write_often), std::jthread(write_often),
                          std::jthread(write_often)};
  }
  EXPECT_EQ(overlaps, 0);
  EXPECT_THAT(folder_.listing(), ElementsAre());
}

TEST_F(Files, ALoopOfSymbolicLinksIsRefused) {
  fs::create_symlink("plain", folder_ / "plain");
  fs::create_symlink("missing/../detour", folder_ / "detour");
  for (const char* loop : {"plain", "detour"}) {
    EXPECT_THAT(refusal([&] { check_targets({folder_ / loop}, {}); }), HasSubstr("symbolic links"));
  }
}

TEST_F(Files, TheLongestLegalNameCanBeWritten) {
  const fs::path longest = folder_ / std::string(255, 'n');
  write_text_file(longest, "text");
  EXPECT_EQ(contents(longest), "text");
  const fs::path too_long = folder_ / std::string(256, 'n');
  EXPECT_THAT(refusal([&] { check_targets({too_long}, {}); }), HasSubstr("too long"));
}

TEST_F(Files, AnInputIsRefusedAsATargetUnderAnyName) {
  const fs::path input = folder_ / "rho.h5";
  save(input, "data");
  fs::create_symlink(input, folder_ / "soft");
  fs::create_hard_link(input, folder_ / "hard");
  for (const char* alias : {"rho.h5", "./rho.h5", "soft", "hard"}) {
    EXPECT_THAT(refusal([&] { check_targets({folder_ / alias}, {input}); }),
                HasSubstr("would overwrite the input"));
  }
  EXPECT_EQ(contents(input), "data");
}

TEST_F(Files, ImpossibleTargetsAreRefusedByName) {
  const auto reason = [](const std::vector<fs::path>& targets) {
    return refusal([&] { check_targets(targets, {}); });
  };
  EXPECT_THAT(reason({folder_ / "missing/a.h5"}), HasSubstr("missing/a.h5: there is no folder"));
  EXPECT_THAT(reason({folder_ / "."}), HasSubstr("it is a folder"));
  EXPECT_THAT(reason({target_, folder_ / "./report.json"}), HasSubstr("other output"));
  EXPECT_THAT(folder_.listing(), ElementsAre());
}

}  // namespace
}  // namespace halolab::io
