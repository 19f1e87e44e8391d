// The unknowns of one station, how they move its joints, and how a step in them is taken.
#pragma once

#include "capture/src/lift/views/difference.hpp"

namespace limbwise::lift {

/// A station's unknowns. Size and zoom are logarithms.
enum Unknown { kTurn = 0, kShift = 3, kSize = 6, kZoom, kOffset, kDrift, kUnknowns };
using Jacobian = Eigen::Matrix<double, 3, kUnknowns>;

/// The spread of an unknown that must stay. Smaller steps are not taken.
inline constexpr double kPinned = 1e-7;

inline Eigen::Matrix3d cross_matrix(const Eigen::Vector3d& v) {
  return Eigen::Matrix3d{{0, -v.z(), v.y()}, {v.z(), 0, -v.x()}, {-v.y(), v.x(), 0}};
}

/// The derivatives of a view's joints at one moment. Turns are about `pivot`, near the person, and
/// the clock drifts about `middle`, so that the unknowns are nearly independent. The levers are
/// the agreed joints (Gauss-Helmert), since a view's own errors in them would bias the turn.
std::array<Jacobian, Difference::kUsed> jacobians_of(Station station, const Sighting& sighting,
                                                     const Difference::Joints& agreed, double time,
                                                     const Eigen::Vector3d& pivot, double middle);

void take(Eigen::Vector<double, kUnknowns> step, const Eigen::Vector3d& pivot, double middle,
          Station& station);

}  // namespace limbwise::lift
