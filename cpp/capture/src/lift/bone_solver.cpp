#include "limbwise/lift/bone_solver.hpp"

#include <cstring>
#include <optional>

#include "limbwise/lift/block_tridiagonal.hpp"
#include "limbwise/lift/bone_lengths.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {
namespace {

using body::kLinks;
using Eigen::Vector3d;

// The head and the crown tell the rest nothing, so they ride on the neck.
constexpr int kSolvedLinks = body::kThroat;
static_assert(body::kHead == kBlock && kSolvedLinks + 1 == kBlock);

// The network's errors are taken to fade over these many seconds. Its spreads for links count for
// less than they say, since lengths would otherwise explain the same errors twice; for a detector's
// landmarks, which do not keep their distances as joints do, they count for less still.
constexpr double kLinkTimeConstant = 0.33, kDistanceTimeConstant = 2;
constexpr double kLinkShare = 0.75, kLandmarkLinkShare = 0.5;
constexpr double kDistanceSpread = 0.03;  // As a share of the distance.

// Metres by which a bone or a link of the trunk may differ from its length, and the seconds for
// which errors across the line of sight last, so that closer frames share one measurement.
constexpr double kBoneTolerance = 0.003, kTrunkTolerance = 0.006, kLengthTimeConstant = 0.11;

// Metres by which the pelvis drifts from its velocity, and a planted foot from its place, in 1 s.
constexpr double kPelvisDrift = 0.1, kFootDrift = 0.012;

constexpr double kHuberThreshold = 2.5;  // Deviations past which the loss is linear.

constexpr double kWindowMargin = 1.5;  // Seconds over which neighbouring windows are blended.
constexpr std::size_t kMarginsInWindow = 12, kMinMargin = 8, kLongestMargin = 400;

using Depths = Eigen::Matrix<double, kBlock, 1>;

/// A linear function of one frame's depths.
struct JacobianRow {
  int count = 0;
  int joint[4];
  double factor[4];

  constexpr void add(const body::Point& point, double scale) {
    joint[count] = point.a;
    factor[count++] = point.a == point.b ? scale : scale / 2;
    if (point.a == point.b) return;
    joint[count] = point.b;
    factor[count++] = scale / 2;
  }
  [[gnu::always_inline]] double of(const Depths& depths) const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += factor[i] * depths[joint[i]];
    return sum;
  }
};

/// The depth of each solved link, then that of the pelvis.
constexpr std::array<JacobianRow, kBlock> kCoordinates = [] {
  std::array<JacobianRow, kBlock> jacobians{};
  for (int k = 0; k < kSolvedLinks; ++k) {
    jacobians[k].add(kLinks[k].to, 1);
    jacobians[k].add(kLinks[k].from, -1);
  }
  jacobians[kSolvedLinks].add(body::kPelvis, 1);
  return jacobians;
}();

/// Depth is measured along `aim`, towards the pelvis; a joint at depth d is at d * its ray.
struct Frame {
  Vector3d aim;
  Eigen::Matrix<double, 3, kBlock> rays;
  Depths prior, inverse_spread, change = Depths::Zero();

  Frame(const Estimate& estimate, double link_share)
      : aim(estimate.pelvis().cast<double>().normalized()) {
    const Eigen::Matrix<double, 3, kBlock> joints =
        estimate.joints.leftCols<kBlock>().cast<double>();
    prior = (joints.transpose() * aim).cwiseMax(0.01);
    rays = joints * prior.cwiseInverse().asDiagonal();
    inverse_spread << link_share * estimate.link_spread.head<kSolvedLinks>().cast<double>(),
        kDistanceSpread * kCoordinates.back().of(prior);
    inverse_spread = inverse_spread.cwiseInverse();
  }

  [[gnu::always_inline]] Vector3d point(const JacobianRow& jacobian) const {
    Vector3d sum = Vector3d::Zero();
    for (int i = 0; i < jacobian.count; ++i) {
      const int j = jacobian.joint[i];
      sum += jacobian.factor[i] * (prior[j] + change[j]) * rays.col(j);
    }
    return sum;
  }
  /// How `point(jacobian)` moves along `direction` with each depth.
  [[gnu::always_inline]] JacobianRow along(JacobianRow jacobian, const Vector3d& direction) const {
    for (int i = 0; i < jacobian.count; ++i)
      jacobian.factor[i] *= rays.col(jacobian.joint[i]).dot(direction);
    return jacobian;
  }
};

/// Adds curvature * s s' to a frame's equations, and -pull * s to their right-hand sides.
[[gnu::always_inline]] inline void add_own(BandFrame& frame, const JacobianRow& s, double hessian,
                                           double gradient) {
  for (int a = 0; a < s.count; ++a) {
    BandRow& row = frame.rows[s.joint[a]];
    for (int b = 0; b < s.count; ++b) row.own[s.joint[b]] += hessian * s.factor[a] * s.factor[b];
    row.rhs -= gradient * s.factor[a];
  }
}

[[gnu::always_inline]] inline void add_coupling(BandFrame& frame, const JacobianRow& own,
                                                const JacobianRow& next, double weight) {
  for (int a = 0; a < own.count; ++a) {
    for (int b = 0; b < next.count; ++b) {
      frame.rows[own.joint[a]].next[next.joint[b]] += weight * own.factor[a] * next.factor[b];
    }
  }
}

}  // namespace

class DepthSolver::Problem {
 public:
  Problem(bool from_detector, std::size_t frames)
      : link_share_(from_detector ? kLandmarkLinkShare : kLinkShare),
        capacity_(frames),
        system_(new BandFrame[frames]) {
    frames_.reserve(frames);
  }

  void start(body::Times times, std::span<const Estimate> estimates,
             const body::LinkLengths& lengths) {
    require(times.size() <= capacity_, "the run is longer than the solver was made for");
    times_ = times;
    estimates_ = estimates;
    lengths_ = lengths;
    frames_.clear();
    for (const auto& estimate : estimates) frames_.emplace_back(estimate, link_share_);
  }

  /// One Gauss-Newton step. Returns the cost before it.
  double step() {
    cost_ = 0;
    for (std::size_t t = 0; t < frames_.size(); ++t) {
      std::memset(&system_[t], 0, sizeof(BandFrame));
      add_prior(t);
      add_lengths(t);
      if (t > 0) add_travel(t);
    }
    solve_band({system_.get(), frames_.size()});
    for (std::size_t t = 0; t < frames_.size(); ++t) {
      for (int j = 0; j < kBlock; ++j) frames_[t].change[j] += system_[t].rows[j].rhs;
    }
    return cost_;
  }

  body::Pose pose(std::size_t t) const {
    const Frame& frame = frames_[t];
    body::Pose pose = estimates_[t].pose();
    pose.rightCols<2>() *= 1 + frame.change[body::kNeck] / frame.prior[body::kNeck];
    pose.leftCols<kBlock>() = frame.rays * (frame.prior + frame.change).asDiagonal();
    return pose;
  }

 private:
  /// Counts a residual under a Huber loss, and returns its weight for this step.
  double robust_weight(double residual, double variance, double share) {
    const double size = std::abs(residual) / std::sqrt(variance),
                 inner = std::min(size, kHuberThreshold);
    cost_ += share * inner * (2 * size - inner);
    return share / variance * (size > kHuberThreshold ? kHuberThreshold / size : 1);
  }

  /// Each coordinate's error, in spreads, keeps a share of the previous frame's.
  void add_prior(std::size_t t) {
    const Frame& now = frames_[t];
    const auto kept = [&](double time_constant) {
      return t > 0 ? std::exp((times_[t - 1] - times_[t]) / time_constant) : 0;
    };
    const double link_kept = kept(kLinkTimeConstant), distance_kept = kept(kDistanceTimeConstant);
    // Unrolled, each row's joints and factors are constants.
#pragma GCC unroll 16
    for (int k = 0; k < kBlock; ++k) {
      const JacobianRow& jacobian = kCoordinates[k];
      const double share = k < kSolvedLinks ? link_kept : distance_kept;
      const double weight = 1 / (1 - share * share), own = now.inverse_spread[k];
      double residual = own * jacobian.of(now.change);
      if (t > 0) {
        const double earlier = -share * frames_[t - 1].inverse_spread[k];
        residual += earlier * jacobian.of(frames_[t - 1].change);
        add_own(system_[t - 1], jacobian, weight * earlier * earlier, weight * residual * earlier);
        add_coupling(system_[t - 1], jacobian, jacobian, weight * earlier * own);
      }
      add_own(system_[t], jacobian, weight * own * own, weight * residual * own);
      cost_ += weight * residual * residual;
    }
  }

  void add_lengths(std::size_t t) {
    const Frame& now = frames_[t];
    const double share =
        std::min(body::frame_span(times_, t, kLengthTimeConstant) / kLengthTimeConstant, 1.0);
#pragma GCC unroll 16
    for (int k = 0; k < body::kNape; ++k) {
      const Vector3d link = now.point(kCoordinates[k]);
      const double length = std::max(link.norm(), 1e-6), residual = length - lengths_[k];
      const double cosine = link.dot(now.aim) / length, across = 1 - cosine * cosine;
      const double tolerance = kLinks[k].rigid ? kBoneTolerance : kTrunkTolerance;
      const double variance = tolerance * tolerance + across * lateral_variance(estimates_[t], k);
      const double weight = robust_weight(residual, variance, share);
      add_own(system_[t], now.along(kCoordinates[k], link / length), weight, weight * residual);
      // A link that looks too long has no exact solution. Without Newton's second-order term,
      // its depth would swing from side to side.
      if (residual > 0)
        add_own(system_[t], kCoordinates[k], weight * residual * across / length, 0);
    }
  }

  /// The point should move `expected` metres in depth since the previous frame.
  [[gnu::always_inline]] void add_step(std::size_t t, const JacobianRow& point, double expected,
                                       double variance, double share) {
    const Frame &now = frames_[t], &before = frames_[t - 1];
    const double residual = (now.point(point) - before.point(point)).dot(now.aim) - expected;
    const double weight = robust_weight(residual, variance, share);
    const JacobianRow own = now.along(point, now.aim), earlier = before.along(point, -now.aim);
    add_own(system_[t], own, weight, weight * residual);
    add_own(system_[t - 1], earlier, weight, weight * residual);
    add_coupling(system_[t - 1], earlier, own, weight);
  }

  void add_travel(std::size_t t) {
    const Estimate &now = estimates_[t], &before = estimates_[t - 1];
    const double step = times_[t] - times_[t - 1];
    const double speed = 0.5 * (now.velocity + before.velocity).cast<double>().dot(frames_[t].aim);
    add_step(t, kCoordinates.back(), speed * step, kPelvisDrift * kPelvisDrift * step, 1);
    for (int f = 0; f < kFootJoints; ++f) {
      const double planted = double{now.contact[f]} * before.contact[f];
      add_step(t, {1, {kFirstFootJoint + f}, {1}}, 0, kFootDrift * kFootDrift * step,
               planted * planted);
    }
  }

  double link_share_;
  body::Times times_;
  std::span<const Estimate> estimates_;
  body::LinkLengths lengths_;
  std::size_t capacity_;
  std::vector<Frame> frames_;
  std::unique_ptr<BandFrame[]> system_;
  double cost_ = 0;
};

DepthSolver::DepthSolver(bool from_detector, std::size_t frames)
    : problem_(std::make_unique<Problem>(from_detector, frames)) {}
DepthSolver::DepthSolver(DepthSolver&&) noexcept = default;
DepthSolver::~DepthSolver() = default;

double DepthSolver::solve(body::Times times, std::span<const Estimate> estimates,
                          const body::LinkLengths& lengths, int iterations,
                          std::span<body::Pose> poses) {
  problem_->start(times, estimates, lengths);
  double cost = 0;
  for (int i = 0; i < iterations; ++i) cost = problem_->step();
  for (std::size_t t = 0; t < times.size(); ++t) poses[t] = problem_->pose(t);
  return cost;
}

double solve_run(body::Times times, std::span<const Estimate> estimates, bool from_detector,
                 const body::LinkLengths& lengths, int iterations, std::span<body::Pose> poses) {
  // Fresh pages of memory would take a third of the time.
  constexpr std::size_t kKeptFrames = 1200;
  if (times.size() > kKeptFrames) {
    return DepthSolver(from_detector, times.size())
        .solve(times, estimates, lengths, iterations, poses);
  }
  thread_local std::optional<DepthSolver> kept[2];
  auto& solver = kept[from_detector];
  if (!solver) solver.emplace(from_detector, kKeptFrames);
  return solver->solve(times, estimates, lengths, iterations, poses);
}

void solve_in_windows(body::Times times, std::span<const Estimate> estimates, bool from_detector,
                      const body::LinkLengths& lengths, int iterations,
                      std::span<body::Pose> poses) {
  const double rate = (times.size() - 1) / std::max(times.back() - times.front(), 1e-6);
  const auto margin = std::clamp<std::size_t>(kWindowMargin * rate, kMinMargin, kLongestMargin);
  const std::size_t count = times.size() / (kMarginsInWindow * margin) + 1;
  const auto start = [&](std::size_t window) { return times.size() * window / count; };

  // Each window also solves the first frames of the next, and hands over to it gradually.
  std::vector<std::vector<body::Pose>> overlaps(count);
  runtime::parallel_for(count, [&](std::size_t w) {
    const body::Run own{start(w), start(w + 1)};
    const body::Run solved{own.first, std::min(own.end + margin, times.size())};
    std::vector<body::Pose> found(solved.size());
    solve_run(solved.of(times), solved.of(estimates), from_detector, lengths, iterations, found);
    std::copy_n(found.begin(), own.size(), poses.begin() + own.first);
    overlaps[w].assign(found.begin() + own.size(), found.end());
  });
  for (std::size_t w = 0; w + 1 < count; ++w) {
    for (std::size_t i = 0; i < margin; ++i) {
      body::Pose& pose = poses[start(w + 1) + i];
      const double x = (i + 0.5) / margin;
      pose = overlaps[w][i] + x * x * (3 - 2 * x) * (pose - overlaps[w][i]);
    }
  }
}

}  // namespace limbwise::lift
