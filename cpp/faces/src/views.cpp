#include "limbwise/face/views.hpp"

#include <numbers>

#include "faces/src/algebra.hpp"
#include "faces/src/quadrics.hpp"
#include "limbwise/regions/image.hpp"

namespace limbwise::face {
namespace {

constexpr int kPixels = kViewWidth * kViewHeight;
/// Millimetres: surface further than this from the fitted face is hair, a hand or hidden.
constexpr float kThickness = 12;
constexpr float kMinFacing = 0.25f;
/// Curvature is segmented through a soft limit, so that creases do not drown gentle folds.
constexpr float kStrongCurvature = 0.06f;
const regions::ImageOptions kRegionOptions{.spacing = 4, .merge = {0.07, 8}};

class Camera {
 public:
  explicit Camera(float yaw)
      : turn_(Eigen::AngleAxisf(-yaw * std::numbers::pi_v<float> / 180, Point::UnitY())) {}

  Point project(const Point& place) const {
    const Point seen = turn_ * (place - Point(0, -12, -35));
    return {kViewWidth / 2 + seen.x() / kViewPixel, kViewHeight / 2 - seen.y() / kViewPixel,
            seen.z()};
  }

  /// Calls `visit(pixel, depth, weight)` for the pixels near a point that faces the camera.
  template <class Visit>
  void splat(const Point& place, const Point& normal, float radius, Visit visit) const {
    const Point facing = turn_ * normal;
    if (facing.z() < kMinFacing) return;
    const Point at = project(place);
    // Half the tangent's slope lies between overshooting a curve and stepping along it.
    const float slope = kViewPixel / (2 * facing.z());
    const auto first = [&](float centre) { return std::max<int>(centre - radius + 1, 0); };
    for (int y = first(at.y()); y < at.y() + radius && y < kViewHeight; ++y) {
      for (int x = first(at.x()); x < at.x() + radius && x < kViewWidth; ++x) {
        const float right = x - at.x(), down = y - at.y();
        const float weight = 1 - (square(right) + square(down)) / square(radius);
        if (weight <= 0) continue;
        visit(y * kViewWidth + x, at.z() - slope * (right * facing.x() - down * facing.y()),
              square(weight));
      }
    }
  }

 private:
  Eigen::Matrix3f turn_;
};

std::vector<float> render(const FaceModel& model, const Head& head, const Camera& camera) {
  std::vector<float> front(kPixels, NAN), sums(kPixels), weights(kPixels);
  for (int i = kLandmarks; i < model.size(); ++i) {
    camera.splat(head.points[i], model.mean().normals[i], 2.2f, [&](int pixel, float depth, float) {
      if (!(front[pixel] > depth)) front[pixel] = depth;
    });
  }
  const auto paint = [&](const Point& place, const Point& normal, float radius, float information) {
    camera.splat(place, normal, radius, [&](int pixel, float depth, float weight) {
      if (!(std::abs(depth - front[pixel]) < kThickness)) return;
      sums[pixel] += information * weight * depth, weights[pixel] += information * weight;
    });
  };
  for (std::size_t i = 0; i < head.surface.size(); ++i) {
    paint(head.surface[i], head.normals[i], 1.6f, 1);
  }
  for (int i = kLandmarks; i < model.size(); ++i) {
    if (!head.seen[i]) paint(head.points[i], model.mean().normals[i], 3, 0.01f);
  }
  for (int i = 0; i < kPixels; ++i) sums[i] = weights[i] > 0 ? sums[i] / weights[i] : front[i];
  return sums;
}

/// A binomial blur along x and then y, over what is not NaN.
std::vector<float> blurred(std::vector<float> image) {
  for (const int step : {1, kViewWidth}) {
    const std::vector<float> sharp = image;
    for (int i = step; i + step < kPixels; ++i) {
      const auto near = [&](int other) {
        return std::isnan(sharp[other]) ? sharp[i] : sharp[other];
      };
      image[i] = (near(i - step) + 2 * sharp[i] + near(i + step)) / 4;
    }
  }
  return image;
}

std::vector<float> curvature_of(const std::vector<float>& depth) {
  std::vector<float> curvature(kPixels, NAN);
  for (int y = 1; y + 1 < kViewHeight; ++y) {
    for (int x = 1; x + 1 < kViewWidth; ++x) {
      const auto at = [&](int dx, int dy) { return depth[(y + dy) * kViewWidth + x + dx]; };
      const auto column = [&](int dx) { return (at(dx, -1) + at(dx, 0) + at(dx, 1)) / 3; };
      const auto row = [&](int dy) { return (at(-1, dy) + at(0, dy) + at(1, dy)) / 3; };
      constexpr float kStep = kViewPixel, kArea = kStep * kStep;
      curvature[y * kViewWidth + x] = mean_curvature(
          {at(0, 0), (column(1) - column(-1)) / (2 * kStep), (row(1) - row(-1)) / (2 * kStep),
           (column(1) - 2 * column(0) + column(-1)) / kArea,
           (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / (4 * kArea),
           (row(1) - 2 * row(0) + row(-1)) / kArea});
    }
  }
  return curvature;
}

}  // namespace

View view_face(const FaceModel& model, const Head& head, float yaw) {
  const Camera camera(yaw);
  View view;
  view.depth = render(model, head, camera);
  view.curvature = blurred(curvature_of(view.depth));
  std::vector<float> values(kPixels);
  std::vector<std::uint8_t> valid(kPixels);
  for (int i = 0; i < kPixels; ++i) {
    const float bend = view.curvature[i];
    if ((valid[i] = std::isfinite(bend))) values[i] = bend / (kStrongCurvature + std::abs(bend));
  }
  view.labels =
      regions::segment_image({kViewWidth, kViewHeight, 1, values, valid}, kRegionOptions).labels;
  for (int i = 0; i < kLandmarks; ++i) view.landmarks[i] = camera.project(head.points[i]);
  return view;
}

}  // namespace limbwise::face
