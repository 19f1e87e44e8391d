// How much a figure changes its shape, which tells someone who moves from a poster.
//
// The shape is each point's distance from the centre, in body sizes. A camera that pans, rolls or
// zooms leaves that as it is.
#pragma once

#include "limbwise/tracking/detection.hpp"

namespace limbwise::tracking {

class Liveliness {
 public:
  explicit Liveliness(std::size_t points);

  void add(const Detection& detection);
  void merge(const Liveliness& other, double weight);

  /// 1 for someone who moves a limb. A still figure gets 0.1, since it may be holding a plank.
  double value() const;

 private:
  /// For each point, sums of 1 and of its distances, over the detections not yet averaged.
  Eigen::Array2Xd recent_;
  /// For each point, sums of 1, of those averages, and of their squares.
  Eigen::Array3Xd sums_;
};

}  // namespace limbwise::tracking
