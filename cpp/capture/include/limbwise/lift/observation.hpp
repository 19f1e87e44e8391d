#pragma once

#include <Eigen/Core>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::lift {

using JointValues = Eigen::Array<float, body::kJoints, 1>;
using ImagePoints = Eigen::Matrix<float, 2, body::kJoints, Eigen::DontAlign>;

/// Where one frame shows the joints: in pixels or as rays (x/z, y/z), as each function says.
struct Observation {
  ImagePoints xy = ImagePoints::Zero();
  JointValues confidence = JointValues::Zero();  ///< In (0, 1]; 0 marks a joint as unseen.
  float pixel = 0;  ///< The tangent that one pixel spans, for rays; 0 if that is not known.

  bool seen(int joint) const { return confidence[joint] > 0; }

  /// How large the person looks: the seen joints' root mean square distance from their centre.
  float radius() const {
    const JointValues shown = (confidence > 0).cast<float>();
    const float count = std::max(shown.sum(), 1.f);
    const Eigen::Vector2f centre = xy * shown.matrix() / count;
    return std::sqrt((xy.colwise() - centre).colwise().squaredNorm().dot(shown.matrix()) / count);
  }
};

}  // namespace limbwise::lift
