// Fitting a morphable model (Blanz and Vetter 1999) to a scan, by point-to-plane ICP:
//   minimise Σ ρ(normal · (pose(mean + modes weights) - nearest point)) + priors on the weights
// ρ is a robust loss. The scan must show the nose and half the face, at under about 6 mm apart.
#pragma once

#include "limbwise/face/model.hpp"
#include "limbwise/face/similarity.hpp"

namespace limbwise::face {

struct Head {
  /// From the head's frame to the scan's.
  Similarity<double> pose;
  Weights weights{};
  /// The model's points in the head's frame, drawn onto the scanned surface.
  std::vector<Point> points;
  /// For each point, whether the scan has surface there; the others are inferred.
  std::vector<char> seen;
  /// The scanned surface in the head's frame, about 2.5 mm apart, and its outward normals.
  std::vector<Point> surface, normals;
  /// A robust deviation of the fitted model from the surface, in millimetres.
  float deviation = 0;
  /// The plane in which the nose and its surroundings best mirror themselves, in the head's frame.
  Point mirror_point, mirror_normal;
  /// Their root mean square distance from their mirror image; NaN if only one side was scanned.
  float asymmetry = NAN;
  /// About 0.2 for a whole, clean face; more as it is partial, noisy or unlike the model.
  float fit_cost = INFINITY;

  /// Whether enough of the mouth, and of an eye with its brow, was scanned to tell one.
  bool shows_expression() const;
  /// In the scan's frame, in the iBUG order.
  std::vector<Vertex> landmarks() const;
  /// In the scan's frame: the mirror plane's point nearest the nose tip, and its normal.
  std::array<Vertex, 2> mirror() const;
};

/// Throws `InputError` if the scan holds no face. Given a `person`, the shape is theirs.
Head find_head(const FaceModel& model, const Mesh& mesh, const Weights* person = nullptr);

/// Degrees about y, then the turned x, then the twice-turned z.
Vertex yaw_pitch_roll(const Eigen::Matrix3d& rotation);

}  // namespace limbwise::face
