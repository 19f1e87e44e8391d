#include "measures/src/candidates.hpp"

namespace limbwise::measures {
namespace {

// Against the usual change. Loose, since poor form changes the way that a limb goes.
constexpr float kLeastCosine = 0.4f, kMostRatio = 3;
constexpr float kMirrorLead = 0.05f;  // Of the cosine, so that noise flips no two-sided movement.
constexpr std::size_t kMostOpen = 6;  // Only the newest candidates can still be going on.

/// The share of the shorter stretch that lies in the other.
double shared(const Stretch& a, const Stretch& b) {
  return (std::min(a[1], b[1]) - std::max(a[0], b[0])) / std::min(a[1] - a[0], b[1] - b[0]);
}

}  // namespace

float Candidate::likeness(const Swing& swing) const {
  if (!(swing.moved < kMostRatio * size_ && size_ < kMostRatio * swing.moved)) return 0;
  const float straight = usual_.cosine(swing.change),
              crossed = usual_.cosine(swing.change.mirrored());
  if (!(std::max(straight, crossed) > kLeastCosine)) return 0;
  const PoseFeatures shift =
      (crossed > straight ? swing.rest.mirrored() : swing.rest) - rest_.mean();
  return shift.norm() < std::max(size_, 1.f) ? std::max(straight, crossed) : 0;
}

bool Candidate::repeats(const Swing& swing) const {
  const Swing& last = swings_.back();
  const bool is_twin = swing.curve != last.curve && swing.is_mirrored == last.is_mirrored;
  return !(shared({swing.far_from, swing.far_until}, {last.far_from, last.far_until}) < 0.5) ||
         (is_twin && shared({swing.start, swing.end}, {last.start, last.end}) > 0.5);
}

void Candidate::add(Swing swing) {
  if (!swings_.empty()) {
    if (usual_.cosine(swing.change.mirrored()) > usual_.cosine(swing.change) + kMirrorLead) {
      static_cast<Shape&>(swing) = swing.mirrored();
      swing.is_mirrored = !swing.is_mirrored;
    }
    const Swing& last = swings_.back();
    if (repeats(swing)) {
      const bool spans_two = swings_.size() > 1 && swing.far_from < swings_.end()[-2].far_until;
      if (swing.curve != last.curve && (swing.moved <= last.moved || spans_two)) return;
      rest_.add(last.rest, -1), change_.add(last.change, -1), bow_.add(last.bow, -1);
      swings_.pop_back();
    } else if (swing.turn <= last.turn) {
      return;
    }
  }
  rest_.add(swing.rest), change_.add(swing.change), bow_.add(swing.bow);
  swings_.push_back(swing);
  usual_ = change_.mean(), size_ = usual_.norm();
  name_.reset();
}

const Retrieved& Candidate::name(const Catalogue& catalogue) const {
  if (!name_) name_ = catalogue.repetition(shape());
  return *name_;
}

void sort_into(std::vector<Candidate>& candidates, const Swing& swing) {
  Candidate* likest = nullptr;
  float most = 0;
  for (Candidate& candidate : std::span(candidates).last(std::min(candidates.size(), kMostOpen))) {
    if (swing.start - candidate.end() > kLongestRest) continue;
    const Swing& last = candidate.swings().back();
    const bool is_same = last.curve == swing.curve && last.turn == swing.turn;
    const float likeness = is_same ? INFINITY
                                   : candidate.likeness(swing) *
                                         std::sqrt(std::min<float>(candidate.swings().size(), 2));
    if (likeness > most) likest = &candidate, most = likeness;
  }
  likest ? likest->add(swing) : void(candidates.emplace_back(swing));
}

}  // namespace limbwise::measures
