#include "limbwise/face/head.hpp"

#include <numbers>

#include "faces/src/algebra.hpp"
#include "faces/src/fit.hpp"
#include "faces/src/locate.hpp"
#include "faces/src/symmetry.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::face {
namespace {

constexpr float kSkinSpacing = 2.5f, kHeadRadius = 130;  // millimetres
/// A fit whose cost is under the first is kept at once; one over the second is not of a face.
constexpr float kGoodFitCost = 0.45f, kMaxFitCost = 0.68f;
/// A candidate is fitted if it scores this much, and this share of one that proved to be a face.
constexpr float kPlausible = 0.24f, kRunnerUpShare = 0.8f;
constexpr int kMaxFits = 8;
/// A fit that costs more is tried again; a quick search ends at a candidate with such a score.
constexpr float kRetryFitCost = 0.25f, kConvincing = 0.55f;
/// The share of the nose that must have been scanned.
constexpr float kMinNose = 0.45f;

/// Faces are sought from filling the scan to a fortieth of its diagonal, in three bands.
constexpr float kCoarsestSpacing = 1.f / 17, kSizeStep = 0.7071f;
constexpr int kSizesInBand = 5;
/// Band and effort, the cheapest and likeliest first.
constexpr std::pair<int, Effort> kSearches[] = {{0, Effort::kQuick},
                                                {1, Effort::kQuick},
                                                {0, Effort::kThorough},
                                                {2, Effort::kQuick},
                                                {1, Effort::kThorough}};
constexpr std::size_t kMaxSamples = 150'000;

/// Turns normals outwards, and returns whether the scan's winding says which way that is.
bool orient(Samples& samples, const FaceModel& model) {
  float sum = 0, sizes = 0;
  for (const Sample& sample : samples) {
    if (const int match = model.mean().point_near(sample.place)) {
      const float agreement = model.mean().normals[match].dot(sample.normal);
      sum += agreement, sizes += std::abs(agreement);
    }
  }
  for (Sample& sample : samples) sample.normal *= sum < 0 ? -1 : 1;
  return std::abs(sum) > 0.7f * sizes;
}

SampledSurface surface_around(const FaceModel& model, const Mesh& mesh,
                              const Similarity<double>& pose) {
  const Point middle(0, 5, -35);
  const Extent region{pose(middle.cast<double>()), kHeadRadius * pose.scale, pose.rotation};
  Samples samples = sample_surface(mesh, region, kSkinSpacing / kHeadRadius);
  for (Sample& s : samples) s = {kHeadRadius * s.place + middle, s.normal, kHeadRadius * s.reach};
  const bool is_oriented = orient(samples, model) && !mesh.triangles.empty();
  return {std::move(samples), is_oriented};
}

/// Moves the points the rest of the way to the skin; landmarks go with the points around them.
void project_onto_surface(Head& head, const FaceModel& model, const SampledSurface& surface,
                          const Fit& fit) {
  constexpr float kReach = 4, kLandmarkRadius = 6;
  head.points = model.shape(fit.weights, model.size());
  head.seen.resize(model.size());
  std::vector<Point> moves(model.size(), Point::Zero());
  for (int i = kLandmarks; i < model.size(); ++i) {
    const auto pair = surface.correspondence(fit.pose(head.points[i]),
                                             fit.pose.rotation * fit.stock->normals[i], kReach);
    if (!(head.seen[i] = pair.touches())) continue;
    moves[i] = fit.pose.rotation.transpose() * pair.normal * (-pair.height / fit.pose.scale);
  }
  for (int mark = 0; mark < kLandmarks; ++mark) {
    float weights = 0.1f;
    for (int i = kLandmarks; i < model.size(); ++i) {
      const float gap = (head.points[i] - head.points[mark]).squaredNorm();
      if (!head.seen[i] || gap > square(kLandmarkRadius)) continue;
      const float weight = square(1 - gap / square(kLandmarkRadius));
      moves[mark] += weight * moves[i], weights += weight, head.seen[mark] = true;
    }
    moves[mark] /= weights;
  }
  for (int i = 0; i < model.size(); ++i) head.points[i] += moves[i];
  // The model has landmarks between its lips and under its lids, where most scans are sealed.
  const Similarity<float> back = fit.pose.inverse();
  for (Point& mark : std::span(head.points).first(kLandmarks)) {
    mark = back(surface.nearest(fit.pose(mark), kLandmarkRadius, 0.3f));
  }
}

/// The share of the model's points within `radius` of a landmark at which the scan has surface.
float share_seen(const Head& head, int landmark, float radius) {
  int near = 0, seen = 0;
  for (int i = kLandmarks; i < std::ssize(head.points); ++i) {
    if ((head.points[i] - head.points[landmark]).norm() < radius) ++near, seen += head.seen[i];
  }
  return static_cast<float>(seen) / std::max(near, 1);
}

Head fit_head(const FaceModel& model, const Mesh& mesh, const Similarity<double>& start,
              const Weights* person) {
  const SampledSurface surface = surface_around(model, mesh, start);
  const Fit fit = fit_face(model, surface, person);
  Head head;
  if (!(fit.pose.scale > 0.5f && fit.pose.scale < 2)) return head;
  head.pose = start.after(fit.pose.cast<double>());
  head.weights = fit.weights, head.deviation = fit.deviation;
  project_onto_surface(head, model, surface, fit);
  if (share_seen(head, kNoseTip, 30) >= kMinNose) head.fit_cost = fit.fit_cost();
  const Similarity<float> back = fit.pose.inverse();
  for (const Sample& sample : surface.samples()) {
    head.surface.push_back(back(sample.place));
    head.normals.push_back(back.rotation * sample.normal);
  }
  const SymmetryPlane mirror =
      refine_symmetry_plane(surface, {fit.pose(head.points[kNoseTip]), fit.pose.rotation.col(0)});
  head.mirror_point = back(mirror.point), head.mirror_normal = back.rotation * mirror.normal;
  head.asymmetry = mirror.asymmetry;
  return head;
}

std::vector<Candidate> search(const FaceModel& model, const Mesh& mesh, const Extent& extent,
                              int band, Effort effort) {
  constexpr float kOversampling = 6;
  float spacing = kCoarsestSpacing * std::pow(kSizeStep, band * kSizesInBand);
  const Samples samples = sample_surface(mesh, extent, spacing / kOversampling);
  // There is no use in looking at a scan more finely than it was taken.
  const float most = std::min<float>(2 * mesh.vertices.size(), kMaxSamples);
  float expected = samples.size() / square(kOversampling);
  std::vector<Candidate> candidates;
  const int parts = effort == Effort::kQuick ? 1 : 2;
  const float step = std::pow(kSizeStep, 1.f / parts);
  for (int size = 0; size < kSizesInBand * parts && expected < most; ++size) {
    const auto found = locate_face(model, samples, spacing, effort);
    candidates.insert(candidates.end(), found.begin(), found.end());
    const auto convinces = [](const Candidate& s) { return s.score > kConvincing; };
    if (effort == Effort::kQuick && std::ranges::any_of(found, convinces)) break;
    spacing *= step, expected /= square(step);
  }
  return candidates;
}

/// Whether two starts are so alike that they would end in the same fit.
bool is_same(const Similarity<double>& a, const Similarity<double>& b) {
  const Similarity<double> change = a.inverse().after(b);
  return change.shift.norm() < 8 && change.rotation.trace() > 2.96 &&
         std::abs(change.scale - 1) < 0.08;
}

/// Fits the candidates, best first, until one is clearly a face. Returns the cheapest fit.
Head best_fit(const FaceModel& model, const Mesh& mesh, const Extent& extent,
              std::vector<Candidate> candidates, const Weights* person) {
  const Similarity<double> to_scan{extent.axes, extent.size, extent.centre};
  std::ranges::stable_sort(candidates, {}, [](const Candidate& s) { return -s.score; });
  Head best;
  std::vector<Similarity<double>> tried;
  float least_score = kPlausible;
  for (const auto& [to_head, score] : candidates) {
    if (score < least_score || std::ssize(tried) == kMaxFits || best.fit_cost < kGoodFitCost) break;
    const auto start = to_scan.after(to_head.cast<double>().inverse());
    if (std::ranges::any_of(tried, [&](const auto& t) { return is_same(t, start); })) continue;
    tried.push_back(start);
    Head head = fit_head(model, mesh, start, person);
    // A fit may have caught on a fold; started afresh in the pose that it found, it may not.
    if (head.fit_cost > kRetryFitCost && head.fit_cost < 1) {
      Head again = fit_head(model, mesh, head.pose, person);
      if (again.fit_cost < head.fit_cost) head = std::move(again);
    }
    if (head.fit_cost < kMaxFitCost) least_score = std::max(least_score, kRunnerUpShare * score);
    if (head.fit_cost < best.fit_cost) best = std::move(head);
  }
  return best;
}

}  // namespace

bool Head::shows_expression() const {
  const auto shows = [&](int landmark) { return share_seen(*this, landmark, 22) > 0.4f; };
  constexpr int kMouthRight = 59, kMouthLeft = 55, kBrowRight = 20, kBrowLeft = 23;
  return (shows(kMouthRight) || shows(kMouthLeft)) && (shows(kBrowRight) || shows(kBrowLeft));
}

std::vector<Vertex> Head::landmarks() const {
  std::vector<Vertex> marks;
  for (int i = 0; i < kLandmarks; ++i) marks.push_back(pose(points[i].cast<double>()));
  return marks;
}

std::array<Vertex, 2> Head::mirror() const {
  return {pose(mirror_point.cast<double>()), pose.rotation * mirror_normal.cast<double>()};
}

Head find_head(const FaceModel& model, const Mesh& mesh, const Weights* person) {
  const Extent extent = extent_of(mesh, principal_axes(mesh));
  for (const auto& [band, effort] : kSearches) {
    Head head = best_fit(model, mesh, extent, search(model, mesh, extent, band, effort), person);
    if (head.fit_cost < kMaxFitCost) return head;
  }
  throw InputError(
      "no face was found in the scan: it must show the nose and half the face around it, "
      "with points under about 6 mm apart");
}

Vertex yaw_pitch_roll(const Eigen::Matrix3d& r) {
  const double level = std::hypot(r(1, 0), r(1, 1)), pitch = std::atan2(-r(1, 2), level);
  // Looking straight up or down, yaw and roll are one turn.
  const Vertex angles =
      level < 1e-6 ? Vertex(std::atan2(-r(2, 0), r(0, 0)), pitch, 0)
                   : Vertex(std::atan2(r(0, 2), r(2, 2)), pitch, std::atan2(r(1, 0), r(1, 1)));
  return angles * 180 / std::numbers::pi;
}

}  // namespace limbwise::face
