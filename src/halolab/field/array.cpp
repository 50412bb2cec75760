#include "halolab/field/array.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace halolab::detail {
namespace {

// A small remainder is cheaper in small pages.
std::size_t in_huge_pages(std::size_t bytes) {
  return (bytes + 3 * huge_page / 4) / huge_page * huge_page;
}

}  // namespace

std::size_t room_for_huge_pages(std::size_t bytes) {
  return in_huge_pages(bytes) == 0 ? 0 : huge_page + std::max(in_huge_pages(bytes), bytes) - bytes;
}

std::size_t prefer_huge_pages(void* room, std::size_t bytes) {
  const std::size_t offset = -reinterpret_cast<std::uintptr_t>(room) % huge_page;
#ifdef MADV_HUGEPAGE
  madvise(static_cast<char*>(room) + offset, in_huge_pages(bytes), MADV_HUGEPAGE);
#endif
  return offset;
}

}  // namespace halolab::detail
