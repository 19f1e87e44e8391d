#include "segmentation/src/blob_tracker.hpp"

namespace limbwise::segment {
namespace {

/// A target must have lasted this long to keep its own box inside another's blob; a younger one is
/// more likely a piece of the same person.
constexpr int kEstablished = 8;
/// A target is reported once it has lasted this many frames and spanned a twelfth of the picture,
/// or 20 working pixels if that is less.
constexpr int kConfirmed = 3, kSmallest = 12, kLongEnough = 20;
constexpr int kLongestAbsence = 25;  // Frames; long enough to pass behind a pillar or a person.
constexpr float kSpeedRate = 0.3f;
/// A new blob beside a person is a piece of them, not someone else, below this share of their size.
constexpr float kFragment = 0.3f;
/// How far a piece may lie from the rest of a person, as a share of their height.
constexpr float kGapAbove = 0.33f, kGapBeside = 0.2f;
/// Parts of one person differ in speed by less than this share of their height a frame, which is
/// about a slow walk.
constexpr float kSameSpeed = 0.015f;
constexpr std::size_t kMaxPeople = 256;

float shared_length(float low, float high, float other_low, float other_high) {
  return std::max(std::min(high, other_high) - std::max(low, other_low), 0.f);
}

bool stacked(const Box& a, const Box& b) {
  return 2 * shared_length(a.left, a.right, b.left, b.right) > std::min(a.width(), b.width());
}

}  // namespace

float BlobTracker::Target::overlap(const Box& box) const {
  return shared_length(x - width / 2, x + width / 2, box.left, box.right) *
         shared_length(y - height / 2, y + height / 2, box.top, box.bottom);
}

void BlobTracker::Target::correct() {
  if (pixels.area == 0) return void(++missed);
  const Box& box = pixels.box;
  const float new_x = (box.left + box.right) / 2.f, new_y = (box.top + box.bottom) / 2.f;
  // While people overlap, their pixels say little: each keeps their size and mostly their course.
  const float weight = shares ? kSpeedRate : 1;
  if (!shares) {
    speed_x += kSpeedRate * (new_x - x) / (missed + 1);
    speed_y += kSpeedRate * (new_y - y) / (missed + 1);
    width = box.width(), height = box.height();
  }
  x += weight * (new_x - x), y += weight * (new_y - y);
  ++seen, missed = 0;
}

void BlobTracker::claim(const Blob& blob, std::span<Target* const> owners) {
  const bool first = owners.front()->pixels.area == 0;
  for (const auto& [y, left, right] : blob.runs) {
    const auto nearest = [&](int x) {
      return *std::ranges::min_element(owners, {}, [&](const Target* target) {
        return std::max(std::abs(x + 0.5f - target->x) / target->width,
                        std::abs(y + 0.5f - target->y) / target->height);
      });
    };
    for (int x = left, end; x < right; x = end) {
      Target* owner = nearest(x);
      for (end = owners.size() == 1 ? right : x + 1; end < right && nearest(end) == owner;) ++end;
      owner->pixels.add({y, x, end});
    }
  }
  for (Target* owner : owners) {
    if (first) owner->body = owner->pixels.box, owner->shares = owners.size() > 1;
  }
}

bool BlobTracker::Target::moves_with(const Target& other) const {
  return std::abs(other.speed_x - speed_x) < kSameSpeed * other.height;
}

bool BlobTracker::Target::is_part_of(const Target& other) const {
  return seen < kEstablished || width * height < kFragment * other.width * other.height ||
         (std::abs(other.x - x) < other.width / 2 && moves_with(other));
}

std::vector<std::vector<BlobTracker::Target*>> BlobTracker::predict(
    const std::vector<Blob>& blobs) {
  std::vector<std::vector<Target*>> owners(blobs.size());
  for (Target& target : targets_) {  // From the oldest.
    target.x += target.speed_x, target.y += target.speed_y;
    target.pixels = {}, target.shares = false;
    const auto best = std::ranges::max_element(
        blobs, {}, [&](const Blob& blob) { return target.overlap(blob.box); });
    if (best == blobs.end() || target.overlap(best->box) == 0) continue;
    std::vector<Target*>& claimants = owners[best - blobs.begin()];
    if (claimants.size() == 1 && claimants[0]->missed > 0 && target.missed == 0 &&
        target.seen >= kEstablished) {
      claimants.clear();  // Someone who was lost does not take over from someone in view.
    }
    const auto holds_it = [&](const Target* claimant) { return target.is_part_of(*claimant); };
    if (claimants.empty() || (target.missed == 0 && std::ranges::none_of(claimants, holds_it))) {
      claimants.push_back(&target);
    }
  }
  return owners;
}

BlobTracker::Target* BlobTracker::whole_of(const Blob& blob, const Target* own) {
  const Box& box = blob.box;
  for (Target& target : targets_) {
    if (target.pixels.area == 0) continue;
    if (own && own->seen >= kEstablished && !own->moves_with(target)) continue;
    const Box& body = target.body;
    const int gap = std::max({box.top - body.bottom, body.top - box.bottom, box.left - body.right,
                              body.left - box.right});
    const bool expected = 2 * target.overlap(box) > box.width() * box.height();
    if (stacked(box, body)
            ? expected || gap < kGapAbove * body.height()
            : gap < kGapBeside * body.height() && blob.area < kFragment * target.pixels.area) {
      return &target;
    }
  }
  return nullptr;
}

std::vector<Person> BlobTracker::follow(const Mask& mask) {
  std::vector<Blob> blobs = find_blobs(mask);
  std::ranges::stable_sort(blobs, std::greater(), &Blob::area);
  blobs.resize(std::min(blobs.size(), kMaxPeople));
  targets_.reserve(targets_.size() + blobs.size());  // New targets must not move the others.
  std::vector<std::vector<Target*>> all_owners = predict(blobs);
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    std::vector<Target*>& owners = all_owners[i];
    Target* own = owners.empty() ? nullptr : owners.front();
    if (Target* whole = owners.size() > 1 ? nullptr : whole_of(blobs[i], own)) {
      if (own) own->seen = 0;  // It was never a person, and ends here.
      if (own && own->id > 0 && (whole->id == 0 || own->id < whole->id)) whole->id = own->id;
      owners = {whole};
    } else if (!own) {
      const auto [left, top, right, bottom] = blobs[i].box;
      owners = {&targets_.emplace_back(Target{0, (left + right) / 2.f, (top + bottom) / 2.f,
                                              float(right - left), float(bottom - top)})};
    }
    claim(blobs[i], owners);
  }
  std::vector<Person> people;
  for (Target& target : targets_) {
    target.correct();
    const int side = std::min({mask.width(), mask.height(), kSmallest * kLongEnough});
    const bool large = kSmallest * std::max(target.width, target.height) >= side;
    if (target.id == 0 && target.seen >= kConfirmed && large) target.id = ++last_id_;
    if (target.id > 0 && target.missed == 0) people.push_back({target.id, target.pixels.box});
  }
  std::erase_if(targets_, [](const Target& target) {
    return target.missed > std::min(target.seen, kLongestAbsence);
  });
  return people;
}

}  // namespace limbwise::segment
