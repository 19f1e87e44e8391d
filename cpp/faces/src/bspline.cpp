#include "limbwise/face/bspline.hpp"

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::face {
namespace {

constexpr double kMaxControls = 2e6;
/// The cost of a difference between neighbouring controls, and of a control's own size.
constexpr double kStiffness = 0.004, kFading = 0.0004;
constexpr int kSteps = 60;

/// The uniform cubic basis, which sums to one.
std::array<double, 4> basis(double t) {
  const double s = 1 - t;
  return {s * s * s / 6, (3 * t * t * (t - 2) + 4) / 6, (3 * s * s * (s - 2) + 4) / 6,
          t * t * t / 6};
}

}  // namespace

template <class Visit>
void BSplineField::controls_at(const Vertex& place, Visit visit) const {
  const Eigen::Array3d at = (place - corner_) / spacing_;
  if (!((at > -2).all() && (at < (counts_ + 1).cast<double>()).all())) return;
  const Eigen::Array3d rest = at - at.floor();
  const Eigen::Array3i first = at.floor().cast<int>() - 1;
  const Eigen::Array3i low = (-first).max(0), high = (counts_ - first).min(4);
  const auto bx = basis(rest.x()), by = basis(rest.y()), bz = basis(rest.z());
  for (int z = low.z(); z < high.z(); ++z) {
    for (int y = low.y(); y < high.y(); ++y) {
      const int row = ((first.z() + z) * counts_.y() + first.y() + y) * counts_.x() + first.x();
      for (int x = low.x(); x < high.x(); ++x) visit(row + x, bx[x] * by[y] * bz[z]);
    }
  }
}

BSplineField::BSplineField(std::span<const Vertex> places, std::span<const Vertex> moves,
                           double spacing)
    : spacing_(spacing) {
  require(!places.empty() && places.size() == moves.size(), "each place needs one move");
  require(spacing > 0 && std::isfinite(spacing), "spacing must be above zero");
  Vertex low = places[0], high = low;
  for (std::size_t i = 0; i < places.size(); ++i) {
    require(places[i].allFinite() && moves[i].allFinite(), "a place or a move is missing");
    low = low.cwiseMin(places[i]), high = high.cwiseMax(places[i]);
  }
  const Eigen::Array3d counts = ((high - low) / spacing).array().ceil() + 5;
  require(counts.prod() <= kMaxControls, "the spacing needs over 2 million controls");
  corner_ = low.array() - 2 * spacing, counts_ = counts.cast<int>();
  controls_.setZero(3, counts_.prod());

  // Conjugate gradients on the normal equations, which are never formed.
  const auto spread = [&](Eigen::Matrix3Xd& onto, const Vertex& place, const Vertex& value) {
    controls_at(place, [&](int control, double weight) { onto.col(control) += weight * value; });
  };
  const auto normal_product = [&](const Eigen::Matrix3Xd& controls) {
    Eigen::Matrix3Xd product = kFading * controls;
    for (const Vertex& place : places) {
      Vertex value = Vertex::Zero();
      controls_at(place,
                  [&](int control, double weight) { value += weight * controls.col(control); });
      spread(product, place, value);
    }
    for (int axis = 0, stride = 1; axis < 3; stride *= counts_[axis++]) {
      for (int i = 0; i < controls.cols(); ++i) {
        if (i / stride % counts_[axis] == 0) continue;
        const Vertex pull = kStiffness * (controls.col(i) - controls.col(i - stride));
        product.col(i) += pull, product.col(i - stride) -= pull;
      }
    }
    return product;
  };
  Eigen::Matrix3Xd residual = controls_;
  for (std::size_t i = 0; i < places.size(); ++i) spread(residual, places[i], moves[i]);
  Eigen::Matrix3Xd direction = residual;
  double size = residual.squaredNorm();
  const double enough = 1e-10 * size;
  for (int step = 0; step < kSteps && size > enough; ++step) {
    runtime::checkpoint();
    const Eigen::Matrix3Xd product = normal_product(direction);
    const double length = size / direction.cwiseProduct(product).sum(), before = size;
    controls_ += length * direction, residual -= length * product;
    size = residual.squaredNorm();
    direction = residual + size / before * direction;
  }
}

BSplineField::BSplineField(Lattice lattice)
    : corner_(lattice.corner),
      spacing_(lattice.spacing),
      counts_(lattice.counts),
      controls_(std::move(lattice.controls)) {
  require(corner_.allFinite() && spacing_ > 0 && std::isfinite(spacing_) && (counts_ > 0).all() &&
              counts_.cast<double>().prod() == controls_.cols() &&
              controls_.cols() <= kMaxControls && controls_.allFinite(),
          "the field's lattice is damaged");
}

Vertex BSplineField::operator()(const Vertex& place) const {
  Vertex move = Vertex::Constant(place.hasNaN() ? NAN : 0);
  controls_at(place, [&](int control, double weight) { move += weight * controls_.col(control); });
  return move;
}

std::vector<Vertex> BSplineField::at(std::span<const Vertex> places) const {
  std::vector<Vertex> moves(places.size());
  runtime::parallel_each(places.size(), 8192, [&](auto i) { moves[i] = (*this)(places[i]); });
  return moves;
}

}  // namespace limbwise::face
