#include "segmentation/src/blob_tracker.hpp"

#include <utility>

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
    if (target.has_skeleton) continue;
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
    // A skeleton has all of its person, so much more is someone else.
    if (target.has_skeleton && ((own && own->id > 0) || blob.area > kFragment * target.pixels.area))
      continue;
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

BlobTracker::Target& BlobTracker::add_target(const Box& box) {
  Target& target = targets_.emplace_back(0, (box.left + box.right) / 2.f,
                                         (box.top + box.bottom) / 2.f, box.width(), box.height());
  return target;
}

Mask BlobTracker::follow_skeletons(Mask& mask, const BodyShapes& shapes) {
  for (const Blob& blob : find_blobs(mask)) {  // Specks beside a person would widen their box.
    float nearest = kReach, farthest = 0;
    for (const auto& [y, left, right] : blob.runs) {
      const auto [least, most] =
          std::minmax_element(shapes.margins[y] + left, shapes.margins[y] + right);
      nearest = std::min(nearest, *least), farthest = std::max(farthest, *most);
    }
    if (nearest > 0.5f && farthest < kReach) paint(blob, 0, mask);
  }
  Mask rest = mask;
  for (std::size_t body = 0; body < shapes.bodies.size(); ++body) {
    Blob pixels;
    shapes.each_pixel(body, [&](int x, int y, float, int) {
      if (std::exchange(rest[y][x], 0)) pixels.add({y, x, x + 1});
    });
    if (pixels.area == 0) continue;
    int& id = ids_[shapes.bodies[body].id];
    // A new skeleton may be that of someone who has been followed without one.
    const auto fit = [&](const Target& target) {
      if (id > 0) return float(target.id == id);
      const bool taken = std::ranges::any_of(shapes.bodies, [&](const BodyShapes::Body& other) {
        return target.id > 0 && ids_[other.id] == target.id;
      });
      return taken || target.id == 0 ? 0
                                     : target.overlap(pixels.box) / (target.width * target.height);
    };
    const auto best = std::ranges::max_element(targets_, {}, fit);
    Target& target = best != targets_.end() && fit(*best) > 0.5f ? *best : add_target(pixels.box);
    for (auto& [other, its_id] : ids_) {
      if (id == 0 && its_id == target.id) its_id = 0;  // No two skeletons may share a target.
    }
    id = target.id = id > 0 ? id : target.id > 0 ? target.id : ++last_id_;
    target.has_skeleton = true, target.body = pixels.box, target.pixels = std::move(pixels);
  }
  while (ids_.size() > 2 * kMaxPeople) ids_.erase(ids_.begin());
  return rest;
}

void BlobTracker::forget_travel() {
  for (Target& target : targets_) target.first.reset();
}

std::vector<Person> BlobTracker::follow(Mask& mask, const BodyShapes& shapes, bool looking) {
  for (Target& target : targets_) {
    target.x += target.speed_x, target.y += target.speed_y;
    target.pixels = {}, target.shares = target.has_skeleton = false;
  }
  std::vector<Blob> blobs =
      shapes.bodies.empty() ? find_blobs(mask) : find_blobs(follow_skeletons(mask, shapes));
  std::ranges::stable_sort(blobs, std::greater(), &Blob::area);
  blobs.resize(std::min(blobs.size(), kMaxPeople));
  targets_.reserve(targets_.size() + blobs.size());  // New targets must not move the others.
  std::vector<std::vector<Target*>> all_owners = predict(blobs);
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    std::vector<Target*>& owners = all_owners[i];
    Target* own = owners.empty() ? nullptr : owners.front();
    if (Target* whole = owners.size() > 1 ? nullptr : whole_of(blobs[i], own)) {
      if (own) own->seen = 0;  // It was never a person, and ends here.
      if (whole->has_skeleton) {
        paint(blobs[i], 0, mask);
        continue;
      }
      if (own && own->id > 0 && (whole->id == 0 || own->id < whole->id)) whole->id = own->id;
      owners = {whole};
    } else if (!own) {
      owners = {&add_target(blobs[i].box)};
    }
    claim(blobs[i], owners);
  }
  std::vector<Person> people;
  for (Target& target : targets_) {
    target.correct();
    const int side = std::min({mask.width(), mask.height(), kSmallest * kLongEnough});
    const bool large = kSmallest * std::max(target.width, target.height) >= side;
    const bool lasts =
        !looking ? target.seen >= kConfirmed
                 : target.seen >= kEstablished && target.first && !target.overlap(*target.first);
    if (target.id == 0 && lasts && large) target.id = ++last_id_;
    if (!target.first && target.missed == 0) target.first = target.pixels.box;
    if (target.id > 0 && target.missed == 0) people.push_back({target.id, target.pixels.box});
  }
  std::erase_if(targets_, [](const Target& target) {
    return target.missed > std::min(target.seen, kLongestAbsence);
  });
  return people;
}

}  // namespace limbwise::segment
