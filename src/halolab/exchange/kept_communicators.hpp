#pragma once

#include <any>
#include <exception>
#include <memory>
#include <typeinfo>
#include <vector>

#include "halolab/exchange/pattern.hpp"

namespace halolab {

// Keeps the communicators that transports derive from one parent, for all patterns that link the
// same ranks. What is kept depends only on the patterns, never on who still uses it, so all ranks
// of a communicator find it or none does. Transports can share one because each collective call on
// it ends before they return.
class KeptCommunicators {
 public:
  // One set-up, in which this thread's new transports must all have the same parent. If it throws,
  // ranks may have got unequally far, so nothing is kept.
  class Scope {
   public:
    explicit Scope(KeptCommunicators& kept);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    KeptCommunicators* outer_;
    int errors_at_birth_ = std::uncaught_exceptions();
  };

  // The `Owner` of a communicator that this thread's scope has for the pattern, or else `make()`.
  template <class Owner, class Make>
  static std::shared_ptr<const Owner> kept_or_new(const Pattern& pattern, const Make& make) {
    using Shared = std::shared_ptr<const Owner>;
    if (const std::any* kept = find(typeid(Shared), pattern)) return std::any_cast<Shared>(*kept);
    Shared made = std::make_shared<const Owner>(make());
    keep(made, pattern);
    return made;
  }

 private:
  struct Entry {
    std::any owner;
    std::vector<int> topology;
    int idle_set_ups = 0;
  };

  static const std::any* find(const std::type_info& type, const Pattern& pattern);
  static void keep(std::any owner, const Pattern& pattern);

  std::vector<Entry> entries_;
};

}  // namespace halolab
