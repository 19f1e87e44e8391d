// A free-form deformation: cubic B-splines on a regular lattice (paper C, §II.D).
//   move(x, y, z) = Σᵢⱼₖ Bᵢ(x) Bⱼ(y) Bₖ(z) controlᵢⱼₖ
#pragma once

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

class BSplineField {
 public:
  struct Lattice {
    Vertex corner;
    double spacing;
    Eigen::Array3i counts;
    Eigen::Matrix3Xd controls;  ///< A column for each, with x changing fastest.
  };

  /// The field that best gives `moves` at `places`, and bends little between them. Controls lie
  /// `spacing` apart. Beyond the places, it fades to zero over a few spacings.
  BSplineField(std::span<const Vertex> places, std::span<const Vertex> moves, double spacing);
  /// The field whose `lattice` this was.
  explicit BSplineField(Lattice lattice);

  Lattice lattice() const { return {corner_, spacing_, counts_, controls_}; }

  /// NaN for a place that is NaN.
  Vertex operator()(const Vertex& place) const;
  std::vector<Vertex> at(std::span<const Vertex> places) const;

 private:
  /// Calls `visit(control, weight)` for those of the 64 controls around a place that exist.
  template <class Visit>
  void controls_at(const Vertex& place, Visit visit) const;

  Vertex corner_;
  double spacing_;
  Eigen::Array3i counts_;
  Eigen::Matrix3Xd controls_;
};

}  // namespace limbwise::face
