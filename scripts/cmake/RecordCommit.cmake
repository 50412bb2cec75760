# Writes OUTPUT, which names the commit of SOURCE, and touches it only if that has changed. A copy
# without its own .git has no commit, even inside another project's checkout.
set(commit "")
find_package(Git QUIET)
if(GIT_FOUND AND EXISTS ${SOURCE}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
namespace halolab::app {
const char* commit_built() { return "@commit@"; }
}  // namespace halolab::app
]])
