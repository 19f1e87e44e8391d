#include "measures/src/holds.hpp"

#include <utility>

namespace limbwise::measures {
namespace {

constexpr double kShortestStillness = 1, kShortestHold = 3, kLongestWobble = 1.5;  // Seconds.
constexpr float kStill = 0.4f;
constexpr float kLeastEvidence = 4, kLeastShown = 0.15f;

/// Arms wave to keep the balance.
PoseFeatures without_arms(PoseFeatures features) {
  for (const int side : {0, 1}) features.weights.segment<kThigh>(side * kSideFeatures) = 0;
  return features;
}

}  // namespace

HoldFinder::HoldFinder(const Catalogue& catalogue)
    : catalogue_(&catalogue),
      watches_arms_(std::ranges::any_of(catalogue.exercises(), [](const Exercise& exercise) {
        return exercise.is_own && exercise.angle.empty();
      })) {}

void HoldFinder::push(const Frame& frame) {
  const PoseFeatures moved = frame.features - still_.mean();
  if (since_ && (watches_arms_ ? moved : without_arms(moved)).norm() > kStill) end_stillness(false);
  if (!since_) since_ = frame.time;
  still_.add(frame.features);
  until_ = frame.time;
}

void HoldFinder::interrupt() { end_stillness(true); }

/// The present stillness as a hold, which goes on from the last one after a mere wobble.
std::optional<Hold> HoldFinder::joined() const {
  if (!since_ || until_ - *since_ < kShortestStillness) return {};
  // Every hold is told by what the legs do.
  const FeatureValues shown = still_.mean().weights;
  if (std::min(shown[kShank], shown[kSideFeatures + kShank]) < kLeastShown) return {};
  const Retrieved name = catalogue_->hold(still_.mean());
  if (name.exercise < 0 || name.evidence < kLeastEvidence) return {};
  Hold hold{name.exercise, *since_, until_, name.is_mirrored, since_break_, still_.mean()};
  if (!holds_.empty() && !since_break_) {
    const Hold& last = holds_.back();
    const bool is_same_side =
        (hold.pose - last.pose).norm() < (hold.pose.mirrored() - last.pose).norm() + kStill;
    if (last.exercise == hold.exercise && hold.start - last.end < kLongestWobble && is_same_side) {
      hold.start = last.start, hold.is_cut_off = last.is_cut_off;
    }
  }
  return hold;
}

void HoldFinder::end_stillness(bool is_cut_off) {
  if (auto hold = joined()) {
    if (!holds_.empty() && holds_.back().start == hold->start) holds_.pop_back();
    hold->is_cut_off |= is_cut_off;
    holds_.push_back(*hold);
  }
  still_ = {}, since_.reset(), since_break_ = is_cut_off;
}

std::optional<Hold> HoldFinder::current() const {
  const auto hold = joined();
  return hold && hold->end - hold->start >= kShortestHold ? hold : std::nullopt;
}

std::vector<Hold> HoldFinder::take() {
  std::erase_if(holds_, [](const Hold& hold) { return hold.end - hold.start < kShortestHold; });
  return std::exchange(holds_, {});
}

}  // namespace limbwise::measures
