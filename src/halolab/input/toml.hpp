#pragma once

// CUDA makes __noinline__ a macro, and toml++ 3.3 needs it as the name of an attribute.
#pragma push_macro("__noinline__")
#undef __noinline__
#include <toml++/toml.h>
#pragma pop_macro("__noinline__")
