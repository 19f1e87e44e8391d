// The walks of a live stream, found as those of a recording are, in its last few seconds.
#pragma once

#include "limbwise/measures/counter.hpp"

namespace limbwise::measures {

class RecentWalks {
 public:
  /// Times must rise.
  void push(double time, const body::Pose& pose);
  /// Looks for steps in the last seconds.
  void update();

  /// The set's repetitions that are no steps of the walks found so far.
  int count(const RepetitionSet& set) const;
  void forget_before(double time);

 private:
  std::vector<double> times_;
  std::vector<body::Pose> poses_;
  std::vector<Stretch> walks_;
};

}  // namespace limbwise::measures
