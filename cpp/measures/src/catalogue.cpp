#include "limbwise/measures/catalogue.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <utility>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::measures {
namespace {

// Costs are negative log-likelihoods.
constexpr float kDegreesOfFreedom = 12;
constexpr float kGuessVariance = 0.03f;  // Added to a feature of weight one half.
constexpr float kReversedCost = 3, kOwnGain = 20, kStatedGain = 40;
constexpr float kStatedHoldGain = 12;  // Standing is not far from standing on one leg.
constexpr float kLeastPrototypeCosine = 0.55f, kLeastSize = 0.3f;  // Against a prototype's change.
constexpr float kAssumedCost = 20;
constexpr float kUnseenFoot =
    0.35f;                          // Of that cost: feet are out of view more often than the rest.
constexpr float kLeastLead = 1.5f;  // Over the next exercise.

/// A prototype, narrowed to what is in view.
class Marginal {
 public:
  Marginal(const Prototype& prototype, const Traits& weights, const Traits& known)
      : prototype_(prototype), count_(known.sum()) {
    precision_ = weights / (weights * prototype.variance + kGuessVariance * (1 - weights));
    Square inner = Square::Identity();
    for (int i = 0; i < kFactors; ++i) {
      const Traits scaled = precision_ * prototype.factors.col(i).array();
      for (int j = i; j < kFactors; ++j)
        inner(j, i) += (scaled * prototype.factors.col(j).array()).sum();
    }
    inner_.compute(inner);
    // Products of four stay in range, and save three logarithms in four.
    const Traits whole = precision_ + 1 - known;
    const auto quarter = [&](int i) { return whole.segment<kTraits / 4>(i * kTraits / 4); };
    half_log_determinant_ = inner_.matrixLLT().diagonal().array().log().sum() -
                            (quarter(0) * quarter(1) * quarter(2) * quarter(3)).log().sum() / 2;
  }

  /// Student's t, by the Woodbury identity.
  float cost(const Traits& traits) const {
    const Traits miss = traits - prototype_.mean, scaled = precision_ * miss;
    const Eigen::Vector<float, kFactors> explained =
        inner_.matrixL().solve(prototype_.factors.transpose().lazyProduct(scaled.matrix()));
    const float distance = std::max((scaled * miss).sum() - explained.squaredNorm(), 0.f);
    return half_log_determinant_ +
           (kDegreesOfFreedom + count_) / 2 * std::log1p(distance / kDegreesOfFreedom);
  }

 private:
  using Square = Eigen::Matrix<float, kFactors, kFactors>;
  const Prototype& prototype_;
  Traits precision_;
  Eigen::LLT<Square> inner_;
  float count_, half_log_determinant_;
};

Traits joined(const FeatureValues& rest, const FeatureValues& change, const FeatureValues& bow) {
  return (Traits() << rest, change, bow).finished();
}

}  // namespace

Catalogue::Catalogue(std::vector<Exercise> exercises, std::vector<Prototype> prototypes, int stated)
    : exercises_(std::move(exercises)), prototypes_(std::move(prototypes)), stated_(stated) {
  const int count = std::ssize(exercises_);
  require(stated >= kUnnamed && stated < count, "the stated exercise is not in the catalogue");
  for (const Prototype& one : prototypes_) {
    require(one.exercise >= kGait && one.exercise < count, "a prototype belongs to no exercise");
    require((one.mean.abs() < 100).all() && (one.factors.array().abs() < 100).all() &&
                (one.variance > 1e-5f && one.variance < 100).all(),
            "a prototype's numbers are out of range");
  }
}

std::string_view Catalogue::name(int place) const {
  return place < 0 ? std::string_view() : exercises_[place].name;
}

int Catalogue::find(std::string_view name) const {
  const auto found = std::ranges::find(exercises_, name, &Exercise::name);
  return found == exercises_.end() ? kUnnamed : found - exercises_.begin();
}

Retrieved Catalogue::repetition(const Shape& shape) const { return nearest(shape, false); }

Retrieved Catalogue::hold(const PoseFeatures& pose) const { return nearest({pose, {}, {}}, true); }

Retrieved Catalogue::nearest(const Shape& shape, bool is_held) const {
  struct Best {
    float cost = INFINITY, assumed = 0;
    bool is_reversed = false, is_mirrored = false;

    float total() const { return cost + assumed; }
  };
  FeatureValues unseen =
      (shape.change.weights + shape.change.mirrored().weights == 0).cast<float>();
  for (const int side : {0, 1}) unseen[side * kSideFeatures + kToesUp] *= kUnseenFoot;
  std::vector<Best> bests(exercises_.size() - kGait);
  for (const bool is_mirrored : {false, true}) {
    const auto [from, by, bow] = is_mirrored ? shape.mirrored() : shape;
    Traits weights = joined(from.weights, by.weights, bow.weights).min(1.f);
    std::array<Traits, 2> ways = {joined(from.values, by.values, bow.values),
                                  joined(from.values + by.values, -by.values, bow.values)};
    ways[1][kHeight] = from.values[kHeight];
    weights[kHeight] *= !is_held;
    const Traits known = (weights > 0).cast<float>();
    const float size = by.norm();
    for (const Prototype& prototype : prototypes_) {
      const int exercise = prototype.exercise;
      const bool is_stated = exercise >= 0 && exercise == stated_;
      if (prototype.is_held != is_held || (stated_ >= 0 && exercise >= 0 && !is_stated)) continue;
      // A rest pose that fits well must not make up for a change that does not.
      const PoseFeatures usual{prototype.mean.segment<kFeatureCount>(kFeatureCount), by.weights};
      const float cosine = usual.cosine(by);
      const bool is_like =
          std::abs(cosine) > (is_stated ? kLeastPrototypeCosine / 2 : kLeastPrototypeCosine) &&
          (is_stated || size > kLeastSize * usual.norm());
      if (!is_like && !is_held && exercise != kUnnamed) continue;
      const bool is_reversed = cosine < 0;
      // Of two exercises that look alike in what shows, the one that needs no more is named.
      const float assumed =
          exercise < 0 ? 0
                       : kAssumedCost * std::pow(PoseFeatures{usual.values, unseen}.norm(), 2.f);
      const float cost = Marginal(prototype, weights, known).cost(ways[is_reversed]) +
                         is_reversed * kReversedCost -
                         (exercise >= 0 && exercises_[exercise].is_own) * kOwnGain -
                         is_stated * (is_held ? kStatedHoldGain : kStatedGain);
      Best& best = bests[exercise - kGait];
      if (cost + assumed < best.total()) best = {cost, assumed, is_reversed, is_mirrored};
    }
  }
  const float other = std::exchange(bests[kUnnamed - kGait], {}).cost;
  const auto first = std::ranges::min_element(bests, {}, &Best::total);
  const Best best = std::exchange(*first, {});
  const int exercise = first - bests.begin() + kGait;
  if (!(best.cost < other)) return {};
  if (exercise == kGait) return {kGait};
  const bool leads = std::ranges::min(bests, {}, &Best::total).total() - best.total() > kLeastLead;
  return {leads ? exercise : kUnnamed, std::min(other - best.cost, 100.f), best.is_reversed,
          best.is_mirrored, exercise};
}

}  // namespace limbwise::measures
