#pragma once

#include "halolab/input/config.hpp"
#include "halolab/solver/model/texture.hpp"

// What a plan can learn of the values that only a run reads in full.
namespace halolab::app {

// What a survey of the cells can find at best, from a sample of each formula's values and without
// reading a dataset. Whatever is not seen to vary counts as constant, so any obstacle to separation
// that it has is certain.
Outline sampled_outline(const Config& config);

// This does read a little of the datasets, and throws if it cannot.
Texture sampled_texture(const Config& config);

}  // namespace halolab::app
