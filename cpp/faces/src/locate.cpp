#include "faces/src/locate.hpp"

#include <numbers>

#include "faces/src/algebra.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::face {
namespace {

// Millimetres.
constexpr float kSpacing = 8, kNoseRadius = 22, kFrontRadius = 45, kPatchRadius = 66;
constexpr float kMinProtrusion = 3;
constexpr int kRolls = 12;
constexpr std::size_t kCoarseSamples = 48, kFinalists = 14;
/// Samples that half a face has in its patch and on its nose; a smaller scrap would fit too easily.
constexpr float kMinSamples = 150, kMinOnNose = 30;
/// Holds the size to that which the spacing stands for; other sizes have their own search.
constexpr float kSizeStiffness = 300;

/// Any smooth bulge resembles cheeks and a forehead, so the nose is scored by itself as well.
bool is_at_nose(const Point& place) {
  return std::abs(place.x()) < 22 && place.y() > -16 && place.y() < 40 && place.z() > -50;
}

/// The share of some samples that agree with a stock face.
struct InlierShare {
  float agreeing = 0, count = 0;

  void add(float agreement, float samples) { agreeing += agreement * samples, count += samples; }
  float share(float least) const { return agreeing / std::max(count, least); }
};

struct Tip {
  int sample;
  float protrusion;
};

struct Trial {
  Candidate candidate;
  std::size_t patch;
};

/// Rolls at even steps. Every template but the first is also tilted, each its own way.
Eigen::Matrix3f initial_rotation(std::size_t trial, std::size_t templates) {
  constexpr float kTilt = 0.25f, kGoldenAngle = 2.4f;
  const Eigen::AngleAxisf roll(2 * std::numbers::pi * trial / (kRolls * templates), Point::UnitZ());
  const Point hinge(std::cos(kGoldenAngle * trial), std::sin(kGoldenAngle * trial), 0);
  return (Eigen::AngleAxisf(trial % templates ? kTilt : 0, hinge) * roll).toRotationMatrix();
}

class Search {
 public:
  Search(const FaceModel& model, const Samples& samples, float spacing)
      : model_(model),
        samples_(downsample(samples, spacing)),
        tree_(places_of(samples_)),
        millimetre_(spacing / kSpacing) {}

  std::vector<Candidate> best(std::size_t templates) const {
    const std::vector<Tip> noses = tips();
    std::vector<Samples> patches(noses.size());
    std::vector<Trial> trials(noses.size() * kRolls * templates);
    runtime::parallel_each(noses.size(), 32, [&](std::size_t i) {
      Point tip = samples_[noses[i].sample].place;
      const Point forward = ahead(tip);
      // The sharpest point may be on the bridge or a wing; the tip is the foremost.
      around(Point(tip), kNoseRadius, [&](int other) {
        if ((samples_[other].place - tip).dot(forward) > 0) tip = samples_[other].place;
      });
      around(tip, kPatchRadius, [&](int other) { patches[i].push_back(samples_[other]); });
      std::ranges::sort(patches[i], {}, [&](auto& s) { return (s.place - tip).squaredNorm(); });
      const Eigen::Matrix3f frame = tangent_frame(forward);
      for (std::size_t k = 0; k < kRolls * templates; ++k) {
        const Eigen::Matrix3f turn = initial_rotation(k, templates) * frame;
        const Similarity<float> start{turn, 1 / millimetre_, -(turn * tip) / millimetre_};
        const StockFace& face = model_.stock[k % templates];
        trials[i * kRolls * templates + k] = {
            align(face, patches[i], start, kCoarseSamples, {10, 6, 4}), i};
      }
    });
    std::ranges::stable_sort(trials, {}, [](const Trial& t) { return -t.candidate.score; });
    trials.resize(std::min(trials.size(), templates * kFinalists + noses.size() / 8));
    std::vector<Candidate> refined;
    for (const auto& [candidate, patch] : trials) {
      if (candidate.score > 0) refined.push_back(refine(patches[patch], candidate));
    }
    return refined;
  }

 private:
  template <class Visit>
  void around(const Point& place, float millimetres, Visit visit) const {
    float reach = square(millimetres * millimetre_);
    tree_.search(place, reach, [&](int index, float) { visit(index); });
  }

  /// Local peaks of the height over the surroundings' middle, on either side of the surface.
  std::vector<Tip> tips() const {
    std::vector<float> heights(samples_.size());
    runtime::parallel_each(samples_.size(), 4096, [&](std::size_t i) {
      Point sum = Point::Zero();
      int count = 0;
      const Point& place = samples_[i].place;
      around(place, kNoseRadius, [&](int other) { sum += samples_[other].place, ++count; });
      if (count > 8) heights[i] = std::abs((place - sum / count).dot(samples_[i].normal));
    });
    std::vector<Tip> peaks;
    for (int i = 0; i < std::ssize(samples_); ++i) {
      if (heights[i] < kMinProtrusion * millimetre_) continue;
      bool is_peak = true;
      around(samples_[i].place, 0.6f * kNoseRadius,
             [&](int other) { is_peak &= heights[other] <= heights[i]; });
      if (is_peak) peaks.push_back({i, heights[i]});
    }
    std::ranges::stable_sort(peaks, {}, [](const Tip& tip) { return -tip.protrusion; });
    peaks.resize(std::min(peaks.size(), 10 + samples_.size() / 120));
    return peaks;
  }

  /// The mean normal around a tip or, if the normals' signs are mixed, that of the nearest plane.
  Point ahead(const Point& tip) const {
    std::vector<Point> near;
    Point sum = Point::Zero();
    around(tip, kFrontRadius, [&](int other) {
      near.push_back(samples_[other].place), sum += samples_[other].normal;
    });
    const PlaneFit front = fit_plane(near);
    const Point normal = sum.norm() > 0.45f * near.size() ? sum.normalized() : front.normal;
    return normal.dot(tip - front.centre) < 0 ? -normal : normal;
  }

  /// Goes on with the stock face that suits it best.
  Candidate refine(const Samples& patch, const Candidate& rough) const {
    Candidate nearest;
    const StockFace* face = nullptr;
    for (const StockFace& other : model_.stock) {
      const Candidate tried = align(other, patch, rough.to_head, kCoarseSamples, {6});
      if (tried.score > nearest.score) nearest = tried, face = &other;
    }
    return face ? align(*face, patch, nearest.to_head, 100, {6, 4, 3, 2, 1}) : nearest;
  }

  /// Point-to-plane steps of `most` of the patch's samples, mainly inner ones, onto a face.
  /// Each step has its own slack, in millimetres.
  Candidate align(const StockFace& face, const Samples& patch, Similarity<float> pose,
                  std::size_t most, std::initializer_list<float> slacks) const {
    const int steps = static_cast<int>(slacks.size());
    constexpr std::array<float, kPoseTerms> kDamping{40, 40, 40, .05f, .05f, .05f, 300};
    const float growth = 4.f / most;
    for (int step = 0;; ++step) {
      const float slack = square(slacks.begin()[std::min(step, steps - 1)] / (1 + (step == steps)));
      Eigen::Matrix<float, 8, 8> sums = Eigen::Matrix<float, 8, 8>::Zero();
      InlierShare all, nose;
      for (std::size_t i = 0, stride; i < patch.size(); i += stride) {
        stride = 1 + static_cast<std::size_t>(growth * i);
        const Point place = pose(patch[i].place);
        const int match = face.point_near(place);
        const Point& normal = face.normals[match];
        const float height = normal.dot(place - face.points[match]);
        const float variance = 1 + square(model_.spreads[match]) + slack;
        const float agreement = match ? square(normal.dot(pose.rotation * patch[i].normal)) : 0;
        const float weight = agreement / square(1 + square(height) / (2 * variance));
        all.add(weight * agreement, stride);
        if (is_at_nose(place)) nose.add(weight * agreement, stride);
        if (step == steps) continue;
        Eigen::Matrix<float, 8, 1> row;
        pose_derivatives(place, normal, row.data());
        row[kPoseTerms] = -height;
        sums.noalias() += (weight * row).lazyProduct(row.transpose());
      }
      const float size = pose.scale * millimetre_;
      if (!(size > 0.7f && size < 1.4f)) return {};
      if (step == steps) {
        const float area = square(size);
        return {pose, std::sqrt(all.share(kMinSamples / area) * nose.share(kMinOnNose / area))};
      }
      sums(6, 6) += kSizeStiffness, sums(6, kPoseTerms) -= kSizeStiffness * std::log(size);
      std::array<double, kPoseTerms * kPoseTerms> matrix;
      std::array<double, kPoseTerms> change;
      for (int i = 0; i < kPoseTerms; ++i) {
        sums(i, i) += kDamping[i];
        for (int j = 0; j < kPoseTerms; ++j) matrix[i * kPoseTerms + j] = sums(i, j);
        change[i] = sums(i, kPoseTerms);
      }
      minimise_quadratic(matrix, change);
      pose = pose_step(change.data()).after(pose);
    }
  }

  const FaceModel& model_;
  Samples samples_;
  KdTree tree_;
  float millimetre_;
};

}  // namespace

std::vector<Candidate> locate_face(const FaceModel& model, const Samples& samples, float spacing,
                                   Effort effort) {
  return Search(model, samples, spacing).best(effort == Effort::kQuick ? 1 : model.stock.size());
}

}  // namespace limbwise::face
