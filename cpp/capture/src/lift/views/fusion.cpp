#include "capture/src/lift/views/fusion.hpp"

#include <Eigen/LU>

#include "limbwise/lift/bone_lengths.hpp"
#include "limbwise/lift/views.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

// Neighbouring joints err alike across the ray, and views err alike in depth, since one network
// guesses it for all. So depth counts for less than its spread says.
constexpr double kDepthDistrust = 2.2;
constexpr double kFreedom = 5;  // Of Student's distribution.
// The correlation of two views' errors, however far apart, and the angle within which it nears 1.
constexpr double kSharedError = 0.4, kAlikeWithin = 0.35;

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
      const RayError& error = (all[v] = measure(votes_[v])).error;
      const double along = kDepthDistrust * error.along;
      information[v] = error.with(1 / (along * along), 1 / (error.across * error.across));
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
        weights[v] = votes_[v].presence / (1 + miss.dot(information[v] * miss) / kFreedom);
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
  double total = 0;
  for (const Vote& vote : votes) {
    const double weight = vote.presence * std::pow(vote.estimate.joint_spread.mean(), -2);
    fused = mix(fused, vote.estimate, weight / (total += weight));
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

  const Vector3d sight = pelvis.normalized();
  body::LinkVectors links;
  for (int k = 0; k < body::kLinkCount; ++k) {
    const body::Link& link = body::kLinks[k];
    const Fused found = ballot.count([&](const Vote& vote) {
      const Estimate& own = vote.estimate;
      const Vector3d middle =
          0.5 * (own.joints.col(link.from.a) + own.joints.col(link.to.b)).cast<double>();
      return Measurement{vector_of(link, own),
                         {(middle - vote.position).normalized(), own.link_spread[k],
                          kAxisShare * std::sqrt(lateral_variance(own, link))}};
    });
    links.col(k) = found.value;
    fused.link_spread[k] = found.along(sight);
  }
  for (int j = 0; j < body::kJoints; ++j) {
    const Fused found = ballot.count([&](const Vote& vote) {
      const Estimate& own = vote.estimate;
      return Measurement{(own.joints.col(j) - own.pelvis()).cast<double>(),
                         joint_error(own, j, vote.position)};
    });
    fused.ray_spread[j] = found.across(sight) / kAxisShare;
    fused.joint_spread[j] = kDistanceShare * std::sqrt(found.covariance.trace());
  }
  fused.joints = body::assemble(pelvis, links).cast<float>();
  return fused;
}

}  // namespace limbwise::lift
