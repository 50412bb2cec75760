#include "halolab/io/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <string>

#include "halolab/io/draft.hpp"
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
  testing::ScratchFolder folder{testing::alone()};
  fs::path target = folder / "report.json";
};

TEST_F(Files, AnUnpublishedDraftChangesNothing) {
  save(target, "old");
  Draft(target).file().write("new");
  EXPECT_EQ(contents(target), "old");
  EXPECT_THAT(folder.listing(), ElementsAre("report.json"));
}

TEST_F(Files, ReplacingKeepsPermissions) {
  save(target, "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, owner_only);
  write_text_file(target, "new");
  EXPECT_EQ(contents(target), "new");
  EXPECT_EQ(fs::status(target).permissions(), owner_only);
}

TEST_F(Files, ASymbolicLinkIsWrittenThrough) {
  fs::create_symlink("elsewhere", target);
  for (const char* text : {"while it dangles", "once it does not"}) {
    write_text_file(target, text);
    EXPECT_TRUE(fs::is_symlink(target));
    EXPECT_EQ(contents(folder / "elsewhere"), text);
  }
}

TEST_F(Files, APipeIsWrittenToAndNotReplaced) {
  ASSERT_EQ(mkfifo(target.c_str(), 0600), 0);
  const Descriptor reader(target, O_RDONLY | O_NONBLOCK);
  check_targets({target}, {});
  write_text_file(target, "text");
  std::string received(4, ' ');
  EXPECT_EQ(read(reader.get(), received.data(), received.size()), 4);
  EXPECT_EQ(received, "text");
  EXPECT_THAT(refusal([&] { check_plain_file(target); }), HasSubstr("not a plain file"));
  EXPECT_TRUE(fs::is_fifo(target));
}

TEST_F(Files, ALogBehindADescriptorIsAddedTo) {
  save(target, "log, ");
  const Descriptor log(target, O_WRONLY | O_APPEND);
  write_text_file("/dev/fd/" + std::to_string(log.get()), "report");
  EXPECT_EQ(contents(target), "log, report");
}

TEST_F(Files, AnInputMayBeAPipeWithoutAName) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  EXPECT_NO_THROW(check_targets({target}, {"/dev/fd/" + std::to_string(ends[0])}));
  for (const int end : ends) close(end);
}

TEST_F(Files, TwoWritersOfOneTargetEachPublishAWholeFile) {
  Draft slow(target);
  slow.file().write("the slow ");
  write_text_file(target, "the quick job");
  EXPECT_EQ(contents(target), "the quick job");
  slow.file().write("job");
  slow.publish();
  EXPECT_EQ(contents(target), "the slow job");
}

TEST_F(Files, OnlyTheTargetsAbandonedDraftsAreRemoved) {
  save(folder / ".report.json.0badf00d.partial", "abandoned");
  save(folder / ".other.json.0badf00d.partial", "another target's");
  check_targets({target}, {});
  EXPECT_THAT(folder.listing(), ElementsAre(".other.json.0badf00d.partial"));
}

TEST_F(Files, TheLongestLegalNameCanBeWritten) {
  const fs::path longest = folder / std::string(255, 'n');
  write_text_file(longest, "text");
  EXPECT_EQ(contents(longest), "text");
  const fs::path too_long = folder / std::string(256, 'n');
  EXPECT_THAT(refusal([&] { check_targets({too_long}, {}); }), HasSubstr("too long"));
}

TEST_F(Files, AnInputIsRefusedAsATargetUnderAnyName) {
  const fs::path input = folder / "rho.h5";
  save(input, "data");
  fs::create_symlink(input, folder / "soft");
  fs::create_hard_link(input, folder / "hard");
  for (const char* alias : {"rho.h5", "./rho.h5", "soft", "hard"}) {
    EXPECT_THAT(refusal([&] { check_targets({folder / alias}, {input}); }),
                HasSubstr("would overwrite the input"));
  }
  EXPECT_EQ(contents(input), "data");
}

TEST_F(Files, ImpossibleTargetsAreRefusedByName) {
  const auto reason = [](const std::vector<fs::path>& targets) {
    return refusal([&] { check_targets(targets, {}); });
  };
  EXPECT_THAT(reason({folder / "missing/a.h5"}), HasSubstr("missing/a.h5: there is no folder"));
  EXPECT_THAT(reason({folder / "."}), HasSubstr("it is a folder"));
  EXPECT_THAT(reason({target, folder / "./report.json"}), HasSubstr("other output"));
  EXPECT_THAT(folder.listing(), ElementsAre());
}

}  // namespace
}  // namespace halolab::io
