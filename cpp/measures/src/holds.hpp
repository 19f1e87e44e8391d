// Stretches in which the body keeps still in a pose that the catalogue knows.
#pragma once

#include "limbwise/measures/counter.hpp"
#include "measures/src/history.hpp"

namespace limbwise::measures {

class HoldFinder {
 public:
  explicit HoldFinder(const Catalogue& catalogue);

  void push(const Frame& frame);
  void interrupt();

  /// The one that is going on, if any.
  std::optional<Hold> current() const;
  /// Hands over those that are over, in order.
  std::vector<Hold> take();

 private:
  std::optional<Hold> joined() const;
  void end_stillness(bool is_cut_off);

  const Catalogue* catalogue_;
  bool watches_arms_;  // A hold of the user's own may be all in the arms.
  FeatureMean still_;
  std::optional<double> since_;
  double until_ = 0;
  bool since_break_ = true;
  std::vector<Hold> holds_;
};

}  // namespace limbwise::measures
