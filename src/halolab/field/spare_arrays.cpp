#include "halolab/field/spare_arrays.hpp"

#include <utility>

namespace halolab {
namespace {

thread_local SpareArrays* spares_in_scope = nullptr;

}  // namespace

SpareArrays::Scope::Scope(SpareArrays& spares) : outer_(std::exchange(spares_in_scope, &spares)) {
  for (Block& block : spares.blocks_) block.is_idle = block.is_spare();
}

SpareArrays::Scope::~Scope() { spares_in_scope = outer_; }

SpareArrays* SpareArrays::in_scope() { return spares_in_scope; }

// The label keeps a block in its role, so pages that nobody touched stay so. The limit on its size
// keeps a coarse level from taking the block of a finer one.
const SpareArrays::Block* SpareArrays::take_spare(const std::type_info& type,
                                                  const std::string& label, std::size_t rows,
                                                  std::size_t row_bytes) {
  Block* smallest = nullptr;
  for (Block& block : blocks_) {
    const bool fits = block.row_bytes == row_bytes && block.rows >= rows &&
                      block.rows <= 2 * with_room_to_grow(rows);
    if (!fits || block.label != label || block.view.type() != type || !block.is_spare()) continue;
    if (smallest == nullptr || block.rows < smallest->rows) smallest = &block;
  }
  if (smallest != nullptr) smallest->is_idle = false;
  return smallest;
}

std::size_t SpareArrays::spare_bytes() const {
  std::size_t bytes = 0;
  for (const Block& block : blocks_) bytes += block.is_spare() ? block.rows * block.row_bytes : 0;
  return bytes;
}

void SpareArrays::release_spare() {
  std::erase_if(blocks_, [](const Block& block) { return block.is_spare(); });
}

void SpareArrays::release_idle() {
  std::erase_if(blocks_, [](const Block& block) { return block.is_idle; });
}

}  // namespace halolab
