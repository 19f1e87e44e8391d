#include "limbwise/lift/bone_solver.hpp"

#include "capture/src/lift/residuals/residuals.hpp"
#include "limbwise/body/swing.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {
namespace {

using body::first_coordinate;
using body::kSegments;
using body::Pose;
using body::Posture;

constexpr double kConverged = 0.0005;  // Metres.
constexpr float kLargestTurn = 0.5f;   // Radians in one step; the equations hold only nearby.
// It holds what nothing else does, and keeps single precision enough at high frame rates.
constexpr float kDamping = 1, kRelativeDamping = 2e-6f;

constexpr double kWindowMargin = 1;  // Seconds over which neighbouring windows are blended.
constexpr std::size_t kMarginsInWindow = 14, kMinMargin = 8, kLongestMargin = 300;

double share_of(const Problem& problem, std::size_t t) {
  return std::min(body::frame_span(problem.times, t, kErrorTimeConstant) / kErrorTimeConstant, 1.0);
}

Frame frame_of(const Problem& problem, std::size_t t, const Posture& posture) {
  const Estimate& estimate = problem.estimates[t];
  return {problem,
          t,
          posture,
          estimate,
          estimate.pose(),
          estimate.pelvis().cast<double>().normalized(),
          t > 0 ? problem.times[t] - problem.times[t - 1] : 0,
          share_of(problem, t)};
}

/// A bone that its residuals would make longer has no exact solution. Without this second-order
/// term of Newton's, its tension times its length, it would swing from side to side.
body::Step tensions(const Pose& pose, const Forces& given) {
  Pose forces = given.on_joints;
#pragma GCC unroll 16
  for (int k = 0; k < body::kThroat; ++k) {
    const body::Link& link = body::kLinks[k];
    const Eigen::Vector3d half = 0.5 * given.on_links.col(k);
    forces.col(link.to.a) += half, forces.col(link.to.b) += half;
    forces.col(link.from.a) -= half, forces.col(link.from.b) -= half;
  }
  body::Step stiffness = body::Step::Zero();
  const auto stiffen = [&](float tension, int a, int b) {
    // Without a branch, which the processor could not predict.
    for (const int i : {a, b}) stiffness[i] += 0.5f * (tension + std::abs(tension));
  };
#pragma GCC unroll 16
  for (int s = body::kMovedSegments - 1; s > 0; --s) {
    const int start = kSegments[s].start.a, end = kSegments[s].end, at = first_coordinate(s);
    stiffen(forces.col(end).dot(pose.col(end) - pose.col(start)), at, at + 1);
    forces.col(start) += forces.col(end);
  }
  const int at = first_coordinate(0);
  const body::Link hips = body::kLinks[body::kHipLine], back = body::kLinks[body::kLowerBack];
  stiffen(0.5 * hips.in(forces).dot(hips.in(pose)), at + 1, at + 2);
  stiffen(forces.col(body::kWaist).dot(back.in(pose)), at, at + 2);
  return stiffness;
}

}  // namespace

struct BoneSolver::Workspace {
  std::size_t capacity;
  std::unique_ptr<BandFrame[]> system;
  std::vector<Posture> postures;
  std::vector<std::uint32_t> touching;

  /// Returns the cost.
  double linearise(const Problem& problem) {
    NormalEquations equations;
    NetworkEstimate network;
    Smoothness smoothness;
    Contact contact;
    // A frame's equations are whole once the next frame's residuals are in.
    const auto stiffen = [&](std::size_t t, const Forces& forces) {
      const body::Step tension = tensions(postures[t].pose(), forces);
      const float damping = kDamping * share_of(problem, t);
      auto& own = system[t].own;
      for (int i = 0; i < kBlock; ++i)
        own[i][i] += tension[i] + damping + kRelativeDamping * own[i][i];
    };
    for (std::size_t t = 0; t < postures.size(); ++t) {
      const Frame frame = frame_of(problem, t, postures[t]);
      equations.start_frame(&system[t]);
      network.add(frame, equations);
      if (problem.residuals & kReprojection) add_reprojection(frame, equations);
      if (problem.residuals & kSmoothness) smoothness.add(frame, equations);
      if (problem.residuals & kJointLimits) add_joint_limits(frame, equations);
      if (problem.residuals & kContact) contact.add(frame, equations);
      if (problem.residuals & kFloor && !problem.support.empty())
        add_floor(frame, touching[t], equations);
      if (t > 0) stiffen(t - 1, equations.earlier_forces);
    }
    stiffen(postures.size() - 1, equations.forces);
    return equations.cost;
  }

  /// Returns the largest move of a joint; NaN, with nothing changed, if there is no solution.
  double step() {
    solve_band({system.get(), postures.size()});
    // What is not a number in any frame reaches the first.
    if (!body::Step::Map(system[0].rhs).allFinite()) return NAN;
    double squared = 0;
    for (std::size_t t = 0; t < postures.size(); ++t) {
      body::Step change = body::Step::Map(system[t].rhs);
      auto turns = change.tail<kBlock - 3>();
      turns = turns.cwiseMax(-kLargestTurn).cwiseMin(kLargestTurn);
      const Pose before = postures[t].pose();
      postures[t].take(change);
      squared = std::max(squared, (postures[t].pose() - before).colwise().squaredNorm().maxCoeff());
    }
    return std::sqrt(squared);
  }
};

Problem Problem::part(const body::Run& run) const {
  Problem part = *this;
  part.times = run.of(times), part.estimates = run.of(estimates);
  if (!support.empty()) part.support = run.of(support);
  return part;
}

void Summary::merge(const Summary& other) {
  stop = std::max(stop, other.stop);
  iterations = std::max(iterations, other.iterations);
  initial_cost += other.initial_cost;
  last_cost += other.last_cost;
  last_move = std::max(last_move, other.last_move);
}

BoneSolver::BoneSolver(std::size_t frames)
    : workspace_(new Workspace{frames,
                               std::unique_ptr<BandFrame[]>(new BandFrame[frames]),
                               {},
                               std::vector<std::uint32_t>(frames)}) {
  workspace_->postures.reserve(frames);
}
BoneSolver::BoneSolver(BoneSolver&&) noexcept = default;
BoneSolver::~BoneSolver() = default;

Summary BoneSolver::solve(const Problem& problem, int iterations, std::span<Pose> poses) {
  const std::size_t frames = problem.times.size();
  require(frames > 0 && frames <= workspace_->capacity,
          "the run is empty, or longer than the solver was made for");
  const bool fits = problem.estimates.size() == frames && poses.size() == frames &&
                    (problem.support.empty() || problem.support.size() == frames);
  require(fits, "the solver needs one of everything for each frame");

  auto& postures = workspace_->postures;
  postures.clear();
  std::fill_n(workspace_->touching.begin(), frames, 0);
  for (const Pose& pose : poses) postures.emplace_back(problem.lengths.shape, pose);
  Summary summary{Summary::Stop::kIterationLimit};
  while (summary.iterations < iterations && summary.stop == Summary::Stop::kIterationLimit) {
    summary.last_cost = workspace_->linearise(problem);
    if (summary.iterations == 0) summary.initial_cost = summary.last_cost;
    if (const double move = workspace_->step(); std::isnan(move)) {
      summary.stop = Summary::Stop::kNumericalFailure;
    } else {
      ++summary.iterations;
      summary.last_move = move;
      if (move < kConverged) summary.stop = Summary::Stop::kConverged;
    }
  }
  std::ranges::transform(postures, poses.begin(), &Posture::pose);
  return summary;
}

Summary solve_run(const Problem& problem, int iterations, std::span<Pose> poses) {
  // Fresh pages of memory would take a third of the time.
  constexpr std::size_t kKeptFrames = 1000;
  if (poses.size() > kKeptFrames) return BoneSolver(poses.size()).solve(problem, iterations, poses);
  thread_local BoneSolver kept(kKeptFrames);
  return kept.solve(problem, iterations, poses);
}

Summary solve_in_windows(const Problem& problem, int iterations, std::span<Pose> poses) {
  const body::Times times = problem.times;
  const double rate = (times.size() - 1) / std::max(times.back() - times.front(), 1e-6);
  const auto margin = std::clamp<std::size_t>(kWindowMargin * rate, kMinMargin, kLongestMargin);
  const std::size_t count = times.size() / (kMarginsInWindow * margin) + 1;
  const auto start = [&](std::size_t window) { return times.size() * window / count; };

  // Each window also solves the first frames of the next, and hands over to it gradually.
  std::vector<std::vector<Pose>> overlaps(count);
  for (std::size_t w = 0; w + 1 < count; ++w) {
    overlaps[w].assign(&poses[start(w + 1)], &poses[start(w + 1)] + margin);
  }
  std::vector<Summary> summaries(count);
  runtime::parallel_for(count, [&](std::size_t w) {
    const body::Run own{start(w), start(w + 1)}, solved{own.first, own.end + overlaps[w].size()};
    std::vector<Pose> found(poses.begin() + own.first, poses.begin() + own.end);
    found.insert(found.end(), overlaps[w].begin(), overlaps[w].end());
    summaries[w] = solve_run(problem.part(solved), iterations, found);
    std::copy_n(found.begin(), own.size(), poses.begin() + own.first);
    overlaps[w].assign(found.begin() + own.size(), found.end());
  });
  for (std::size_t w = 0; w + 1 < count; ++w) {
    summaries.back().merge(summaries[w]);
    for (std::size_t i = 0; i < margin; ++i) {
      Pose& pose = poses[start(w + 1) + i];
      const double share = body::smoothstep(i + 0.5, 0, margin);
      pose =
          Posture(problem.lengths.shape, overlaps[w][i] + share * (pose - overlaps[w][i])).pose();
    }
  }
  return summaries.back();
}

}  // namespace limbwise::lift
