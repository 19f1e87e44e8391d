#include "faces/src/fit.hpp"

#include "faces/src/algebra.hpp"
#include "faces/src/fit_kernel.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::face {
namespace {

/// A row holds the residual, then its derivatives by pose and by modes.
constexpr int kUnknowns = kPoseTerms + kModes, kWidth = 1 + kUnknowns;
static_assert(kWidth % 24 == 0);
constexpr int kBlockRows = 64;

/// Neighbouring residuals are alike, so a whole face counts as this many independent ones.
constexpr float kIndependentPoints = 180;
constexpr float kMinDeviation = 0.2f;
constexpr double kMaxAction = 1.3, kActionStiffness = 1;
/// Two sides of an action mostly differ by less than this; a Cauchy loss lets them differ more.
constexpr double kUnevenness = 0.2;
constexpr double kHeld = 1e9;

struct Stage {
  /// Of the model's skin points.
  float share;
  /// Millimetres: how far a match is sought, and the least residual that starts to count less.
  float reach, tolerance;
};
constexpr Stage kCoarse[] = {{0.15f, 16, 6}, {0.15f, 12, 4}, {0.2f, 10, 3}};
constexpr Stage kMedium[] = {{0.25f, 12, 3}, {0.25f, 10, 3}, {0.25f, 8, 2.5f}};
constexpr Stage kScoring{0.35f, 5, 2};
constexpr Stage kFine[] = {{0.35f, 8, 2}, {0.6f, 6, 1.5f}, {1, 5, 1}};
/// Each finishing stage is repeated until the landmarks move less than this, in millimetres.
constexpr float kAtRest = 0.25f;
constexpr int kMaxRepeats = 8;

struct Match {
  int point;
  Point place, normal;
  float height;
};

class Fitter {
 public:
  Fitter(const FaceModel& model, const SampledSurface& surface, const Weights* person)
      : model_(model), surface_(surface), person_(person) {}

  /// Matches the model's points to the skin, and scores the fit.
  std::vector<Match> match(Fit& fit, const Stage& stage) const {
    const int count = points_in(stage);
    const std::vector<Point> face = model_.shape(fit.weights, kLandmarks + count);
    std::vector<Match> matches;
    std::vector<float> heights;
    matches.reserve(count), heights.reserve(count);
    float agreement = 0;
    for (int i = kLandmarks; i < kLandmarks + count; ++i) {
      const auto pair = surface_.correspondence(
          fit.pose(face[i]), fit.pose.rotation * fit.stock->normals[i], stage.reach);
      if (!pair.found()) continue;
      const float height = pair.height / fit.pose.scale;
      agreement += 1 / (1 + (square(height) + square(pair.overhang)) / square(stage.tolerance));
      if (!pair.touches()) continue;
      matches.push_back({i, face[i], fit.pose.rotation.transpose() * pair.normal, height});
      heights.push_back(std::abs(height));
    }
    fit.deviation = kMedianToDeviation * quantile(heights, 0.5);
    fit.residual = 1 - agreement / count;
    return matches;
  }

  /// One Gauss-Newton step on the distances to the skin's tangent planes.
  void improve(Fit& fit, const Stage& stage) const {
    const std::vector<Match> matches = match(fit, stage);
    const float tolerance = std::max(stage.tolerance, 3 * fit.deviation);
    const float noise = std::max({fit.deviation, kMinDeviation, stage.tolerance / 5});
    const float information = std::sqrt(kIndependentPoints / points_in(stage)) / noise;
    std::vector<double> sums(kWidth * kWidth);
    alignas(32) float rows[kBlockRows][kWidth];
    int filled = 0;
    for (const Match& match : matches) {
      const float weight = information / (1 + square(match.height / tolerance));
      const Point direction = weight * match.normal;
      float* row = rows[filled++];
      row[0] = -weight * match.height;
      pose_derivatives(match.place, direction, row + 1);
      LIMBWISE_DISPATCH(project_modes)
      (&model_.modes[3 * kModes * match.point], direction.data(), kModes, row + 1 + kPoseTerms);
      if (filled == kBlockRows || &match == &matches.back()) {
        LIMBWISE_DISPATCH(add_outer_products)(rows[0], filled, kWidth, sums.data());
        filled = 0;
      }
    }
    LIMBWISE_DISPATCH(add_outer_products)(rows[0], lip_contact(fit, rows), kWidth, sums.data());
    step(fit, sums);
  }

 private:
  int points_in(const Stage& stage) const { return stage.share * (model_.size() - kLandmarks); }

  /// Matching the model to the scan leaves skin between parted lips unexplained, at no cost. So
  /// wherever the scan is level with them, a robust loss closes the gap. Returns the rows filled.
  int lip_contact(const Fit& fit, float (*rows)[kWidth]) const {
    constexpr std::pair<int, int> kFacing[] = {{61, 67}, {62, 66}, {63, 65}};
    constexpr float kSpread = 1, kReach = 6, kLevel = 1.5f;  // millimetres
    constexpr float kStrength = 4;
    const std::vector<Point> marks = model_.shape(fit.weights, kLandmarks);
    int filled = 0;
    for (const auto& [upper, lower] : kFacing) {
      const Point between = fit.pose((marks[upper] + marks[lower]) / 2);
      const auto skin = surface_.correspondence(between, fit.pose.rotation.col(2), kReach);
      const float gap = marks[upper].y() - marks[lower].y();
      if (gap <= 0 || !skin.touches() || skin.height > kLevel) continue;
      const float weight = std::sqrt(kStrength / (square(kSpread) + square(gap)));
      const float* up = &model_.modes[(3 * upper + 1) * kModes];
      const float* down = &model_.modes[(3 * lower + 1) * kModes];
      float* row = rows[filled++];
      std::fill_n(row, 1 + kPoseTerms, 0.f);
      row[0] = -weight * gap;
      for (int i = 0; i < kModes; ++i) row[1 + kPoseTerms + i] = weight * (up[i] - down[i]);
    }
    return filled;
  }

  void step(Fit& fit, const std::vector<double>& sums) const {
    constexpr std::array<double, kPoseTerms> kDamping{100, 100, 100, .05, .05, .05, 400};
    std::vector<double> change(&sums[1], &sums[kWidth]), matrix, lower, upper;
    matrix.reserve(kUnknowns * kUnknowns);
    for (int i = 1; i < kWidth; ++i) {
      matrix.insert(matrix.end(), &sums[i * kWidth + 1], &sums[i * kWidth] + kWidth);
    }
    for (int i = 0; i < kPoseTerms; ++i) matrix[i * (kUnknowns + 1)] += kDamping[i];
    for (int mode = 0; mode < kModes; ++mode) {
      const int i = kPoseTerms + mode, action = mode - kFirstAction;
      const double weight = fit.weights[mode];
      if (action < 0) {
        matrix[i * (kUnknowns + 1)] += person_ ? kHeld : 1;
        change[i] -= weight;
        continue;
      }
      matrix[i * (kUnknowns + 1)] += kActionStiffness;
      change[i] -= kActionStiffness * weight + model_.action_costs[action];
      if (model_.actions[action].ends_with("_L") && mode + 1 < kModes) {
        const double uneven = weight - fit.weights[mode + 1];
        const double stiffness = 2 / (square(kUnevenness) + square(uneven));
        double* diagonal = &matrix[i * (kUnknowns + 1)];
        diagonal[0] += stiffness, diagonal[1] -= stiffness, diagonal[kUnknowns + 1] += stiffness;
        change[i] -= stiffness * uneven, change[i + 1] += stiffness * uneven;
      }
      lower.push_back(-weight), upper.push_back(kMaxAction - weight);
    }
    minimise_quadratic(matrix, change, lower, upper);
    fit.pose = fit.pose.after(pose_step(change.data()));
    for (int mode = 0; mode < kModes; ++mode) fit.weights[mode] += change[kPoseTerms + mode];
    for (float& action : std::span(fit.weights).last(kActions)) action = std::max(action, 0.f);
  }

  const FaceModel& model_;
  const SampledSurface& surface_;
  const Weights* person_;
};

float landmark_distance(const FaceModel& model, const Fit& a, const Fit& b) {
  const auto from = model.shape(a.weights, kLandmarks), to = model.shape(b.weights, kLandmarks);
  float sum = 0;
  for (int i = 0; i < kLandmarks; ++i) sum += (a.pose(from[i]) - b.pose(to[i])).norm();
  return sum / kLandmarks;
}

}  // namespace

float Fit::fit_cost() const {
  // The squared shape weights sum to about 50 for a face, and to 190 for a dome with a bump.
  constexpr float kUnlikeAnyFace = 170;
  float strain = 0;
  for (int mode = 0; mode < kFirstAction; ++mode) strain += square(weights[mode]);
  return residual + square(strain / kUnlikeAnyFace);
}

Fit fit_face(const FaceModel& model, const SampledSurface& surface, const Weights* person) {
  const Fitter fitter(model, surface, person);
  std::vector<Fit> hypotheses;
  for (const StockFace& stock : model.stock) {
    hypotheses.push_back({.pose = {}, .weights = stock.weights, .stock = &stock});
    if (person) std::copy_n(person->begin(), kFirstAction, hypotheses.back().weights.begin());
  }
  const auto keep_best = [&](std::span<const Stage> stages, std::size_t winners) {
    runtime::parallel_for(hypotheses.size(), [&](std::size_t i) {
      for (const Stage& stage : stages) fitter.improve(hypotheses[i], stage);
      fitter.match(hypotheses[i], kScoring);
    });
    std::ranges::stable_sort(hypotheses, {}, &Fit::fit_cost);
    hypotheses.resize(std::min(winners, hypotheses.size()));
  };
  keep_best(kCoarse, 2);
  keep_best(kMedium, 1);
  Fit& fit = hypotheses.front();
  for (const Stage& stage : kFine) {
    float moved = INFINITY;
    for (int repeat = 0; repeat < kMaxRepeats && moved > kAtRest; ++repeat) {
      const Fit before = fit;
      fitter.improve(fit, stage);
      moved = landmark_distance(model, before, fit);
    }
  }
  return fit;
}

}  // namespace limbwise::face
