#include "capture/src/lift/views/fusion.hpp"

#include <Eigen/LU>

#include "limbwise/lift/bone_lengths.hpp"
#include "limbwise/lift/views.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

// The correlation of two views' errors, however far apart, and the angle within which it nears 1.
constexpr double kSharedError = 0.6, kAlikeWithin = 0.35;

// Of a joint's variance, the share that no further view removes: where the joint is in the body.
constexpr double kLastingShare = 0.2;
// A camera that is placed askew turns the whole body, and moves a joint by this much of the arc.
constexpr double kTurnShare = 0.6;

struct Measurement {
  Vector3d value;
  RayError error;
};

struct Fused {
  Vector3d value;
  Matrix3d covariance;

  double along(const Vector3d& ray) const { return std::sqrt(ray.dot(covariance * ray)); }
  double across(const Vector3d& ray) const {
    return std::sqrt(std::max(covariance.trace() - ray.dot(covariance * ray), 0.0) / 2);
  }
};

/// The views of one frame.
class Ballot {
 public:
  explicit Ballot(std::span<const Vote> votes) : votes_(votes) {
    const auto sight = [&](std::size_t v) {
      return place_error(votes[v].estimate, votes[v].position).ray;
    };
    for (std::size_t v = 0; v < votes.size(); ++v) {
      for (std::size_t w = 0; w < votes.size(); ++w) {
        const double apart = (sight(v) - sight(w)).norm() / kAlikeWithin;
        correlations_(v, w) = std::lerp(kSharedError, 1.0, std::exp(-apart * apart));
      }
    }
  }

  /// `measure` gives a vote's `Measurement` of one vector.
  Fused count(auto measure) const {
    const std::size_t views = votes_.size();
    std::array<Measurement, kMaxViews> all;
    std::array<Matrix3d, kMaxViews> information, spreads;
    std::array<double, kMaxViews> weights;
    for (std::size_t v = 0; v < views; ++v) {
      all[v] = measure(votes_[v]);
      information[v] = all[v].error.distrusted().information();
      weights[v] = votes_[v].presence;
    }
    Fused fused;
    Matrix3d inverse;
    // Two views cannot outvote each other.
    for (int round = views > 2 ? 4 : 0;; --round) {
      Matrix3d total = Matrix3d::Zero();
      Vector3d sum = Vector3d::Zero();
      for (std::size_t v = 0; v < views; ++v) {
        total += weights[v] * information[v];
        sum += weights[v] * (information[v] * all[v].value);
      }
      inverse = total.inverse();
      fused.value = inverse * sum;
      if (round == 0) break;
      for (std::size_t v = 0; v < views; ++v) {
        const Vector3d miss = all[v].value - fused.value;
        weights[v] = votes_[v].presence * student_weight(miss.dot(information[v] * miss)) /
                     student_weight(0);
      }
    }
    // Views that disagree by more than they expect to are less sure than they say.
    double surprise = 0, counted = 0;
    for (std::size_t v = 0; v < views; ++v) {
      const Vector3d miss = all[v].value - fused.value;
      surprise += weights[v] * miss.dot(information[v] * miss);
      counted += votes_[v].presence;
      spreads[v] = weights[v] * inverse * information[v] * all[v].error.root();
    }
    fused.covariance.setZero();
    for (std::size_t v = 0; v < views; ++v) {
      Matrix3d alike = Matrix3d::Zero();
      for (std::size_t w = 0; w < views; ++w) alike += correlations_(v, w) * spreads[w];
      fused.covariance += spreads[v] * alike.transpose();
    }
    fused.covariance *=
        std::max((kFreedom + surprise) / (kFreedom + 3 * std::max(counted - 1, 0.0)), 1.0);
    return fused;
  }

 private:
  std::span<const Vote> votes_;
  Eigen::Matrix<double, kMaxViews, kMaxViews> correlations_;
};

Vector3d middle_of(const body::Link& link, const Estimate& estimate) {
  return 0.5 * (estimate.joints.col(link.from.a) + estimate.joints.col(link.to.b)).cast<double>();
}

Vector3d vector_of(const body::Link& link, const Estimate& estimate) {
  const auto& joints = estimate.joints;
  return 0.5 * (joints.col(link.to.a) + joints.col(link.to.b) - joints.col(link.from.a) -
                joints.col(link.from.b))
                   .cast<double>();
}

}  // namespace

Estimate fuse(std::span<const Vote> votes) {
  // Up, contacts and the pelvis's height are plain means, by how sure each view is of the body.
  Estimate fused = votes[0].estimate;
  double total = 0, turn = 0;
  for (const Vote& vote : votes) {
    const double weight = vote.presence * std::pow(vote.estimate.joint_spread.mean(), -2);
    fused = mix(fused, vote.estimate, weight / (total += weight));
    turn = std::max(turn, std::cbrt(vote.presence) * vote.turn_spread);
  }
  const Ballot ballot(votes);
  const auto of_body = [&](auto vector) {
    return ballot
        .count([&](const Vote& vote) {
          return Measurement{vector(vote.estimate).template cast<double>(),
                             place_error(vote.estimate, vote.position)};
        })
        .value;
  };
  const Vector3d pelvis = of_body([](const Estimate& one) { return one.pelvis(); });
  fused.velocity = of_body([](const Estimate& one) { return one.velocity; }).cast<float>();

  body::LinkVectors links;
  for (int k = 0; k < body::kLinkCount; ++k) {
    const body::Link& link = body::kLinks[k];
    const Fused found = ballot.count([&](const Vote& vote) {
      const Estimate& own = vote.estimate;
      return Measurement{vector_of(link, own),
                         {(middle_of(link, own) - vote.position).normalized(), own.link_spread[k],
                          kAxisShare * std::sqrt(lateral_variance(own, link))}};
    });
    links.col(k) = found.value;
    fused.link_spread[k] = found.along(middle_of(link, fused).normalized());
  }
  for (int j = 0; j < body::kJoints; ++j) {
    const Fused found = ballot.count([&](const Vote& vote) {
      const Estimate& own = vote.estimate;
      return Measurement{(own.joints.col(j) - own.pelvis()).cast<double>(),
                         joint_error(own, j, vote.position)};
    });
    fused.ray_spread[j] = found.across((pelvis + found.value).normalized()) / kAxisShare;
    const double together = kDistanceShare * kDistanceShare * found.covariance.trace();
    const double alone = std::pow(fused.joint_spread[j], 2),
                 askew = kTurnShare * turn * found.value.norm();
    fused.joint_spread[j] =
        std::sqrt(std::lerp(together, std::max(alone, together), kLastingShare) + askew * askew);
  }
  fused.joints = body::assemble(pelvis, links).cast<float>();
  return fused;
}

}  // namespace limbwise::lift
