#include "segmentation/src/body_shape.hpp"

namespace limbwise::segment {
namespace {

// Lengths are shares of the standing height.
/// The outline's standard deviation: a part for the joints' errors, and a share of the radius.
constexpr float kJointError = 0.012f, kBuildError = 0.3f;

struct Capsule {
  Joint from, to;
  float radius;
  Part part;
};

/// The point `share` of the way from `a` to `b`. It may lie beyond them.
Joint along(const Joint& a, const Joint& b, float share) {
  return {a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), (a.confidence + b.confidence) / 2};
}

float distance(const Joint& a, const Joint& b) { return std::hypot(a.x - b.x, a.y - b.y); }

/// A view can only shorten a bone, so the longest tell the size. The very longest may be an error.
float height_of(const Skeleton& skeleton) {
  std::vector<float> heights;
  const auto measure = [&](const Joint& a, const Joint& b, float share) {
    if (const float height = distance(a, b) / share; height > 0) heights.push_back(height);
  };
  const auto& [left, right] = skeleton.sides;
  measure(left.shoulder, right.shoulder, 0.2f);
  for (const Side& side : skeleton.sides) {
    measure(side.shoulder, side.hip, 0.31f), measure(side.shoulder, side.elbow, 0.17f);
    measure(side.hip, side.knee, 0.24f), measure(side.knee, side.ankle, 0.23f);
  }
  std::ranges::sort(heights, std::greater());
  return heights.empty() ? 0 : heights[heights.size() > 2];
}

/// A missing joint takes its twin's place, or else continues the bone before it, with no
/// confidence: so a body that leaves the picture reaches its edge.
Skeleton completed(Skeleton skeleton) {
  const auto fill = [](Joint& joint, const Joint& guess) {
    if (std::isnan(joint.x)) joint = {guess.x, guess.y, 0};
  };
  auto& [left, right] = skeleton.sides;
  for (const auto joint : {&Side::shoulder, &Side::hip}) {
    fill(left.*joint, right.*joint), fill(right.*joint, left.*joint);
  }
  const Joint head = skeleton.head, neck = along(left.shoulder, right.shoulder, 0.5f);
  for (Side& side : skeleton.sides) {
    const Joint waist = along(head, neck, 3.5f);
    fill(side.hip, {waist.x + (side.shoulder.x - neck.x) / 2, waist.y, 0});
    fill(side.knee, along(side.shoulder, side.hip, 1.8f));
    fill(side.ankle, along(side.hip, side.knee, 2));
    fill(side.heel, side.ankle), fill(side.toe, side.heel);
    fill(side.wrist, along(side.shoulder, side.elbow, 1.9f));
    fill(side.hand, along(side.elbow, side.wrist, 1.3f));
  }
  fill(skeleton.head, along(along(left.hip, right.hip, 0.5f), neck, 1.4f));
  return skeleton;
}

std::vector<Capsule> capsules_of(const Skeleton& skeleton) {
  const auto& [left, right] = skeleton.sides;
  const Joint head = skeleton.head, neck = along(left.shoulder, right.shoulder, 0.5f);
  const Joint pelvis = along(left.hip, right.hip, 0.5f);
  std::vector<Capsule> capsules{
      {along(neck, head, 0.95f), along(neck, head, 1.12f), 0.055f, kHead},
      {neck, head, 0.03f, kHead},
      {along(neck, pelvis, 0.17f), along(neck, pelvis, 0.97f), 0.07f, kTrunk},
      {left.shoulder, right.shoulder, 0.035f, kTrunk}};
  for (const Side& side : skeleton.sides) {
    capsules.insert(capsules.end(),
                    {{along(side.shoulder, neck, 0.35f), side.hip, 0.042f, kTrunk},
                     {side.shoulder, side.elbow, 0.031f, kArms},
                     {side.elbow, side.wrist, 0.023f, kArms},
                     {side.wrist, along(side.wrist, side.hand, 1.4f), 0.02f, kArms},
                     {side.hip, along(side.hip, side.knee, 0.5f), 0.052f, kThighs},
                     {side.hip, side.knee, 0.037f, kThighs},
                     {side.knee, along(side.knee, side.ankle, 0.45f), 0.033f, kShanks},
                     {side.knee, side.ankle, 0.024f, kShanks},
                     {side.ankle, side.toe, 0.02f, kFeet},
                     {side.heel, side.toe, 0.018f, kFeet}});
  }
  std::erase_if(capsules, [](const Capsule& it) { return std::isnan(it.from.x + it.to.x); });
  return capsules;
}

/// Returns the box of the pixels within its reach.
Box draw_capsule(const Capsule& capsule, float height, std::uint8_t body, BodyShapes& shapes) {
  const Joint from = capsule.from, to = capsule.to;
  const float radius = capsule.radius * height;
  const float unit = std::max(kJointError * height + kBuildError * radius, 0.5f);
  const float reach = radius + kReach * unit;
  // A bone that is not sure has no core.
  const float least = 0.2f - (from.confidence + to.confidence);
  const auto within = [](float place, int end) { return int(std::clamp<float>(place, 0, end)); };
  const int width = shapes.margins.width(), rows = shapes.margins.height();
  const Box box{within(std::min(from.x, to.x) - reach, width),
                within(std::min(from.y, to.y) - reach, rows),
                within(std::max(from.x, to.x) + reach + 1, width),
                within(std::max(from.y, to.y) + reach + 1, rows)};
  const float across = to.x - from.x, down = to.y - from.y;
  const float inverse = 1 / std::max(across * across + down * down, 1e-6f);
  for (int y = box.top; y < box.bottom; ++y) {
    float* margins = shapes.margins[y];
    BodyShapes::Owner* owners = shapes.owners[y];
    for (int x = box.left; x < box.right; ++x) {
      const float u = x + 0.5f - from.x, v = y + 0.5f - from.y;
      const float share = std::min(std::max((u * across + v * down) * inverse, 0.f), 1.f);
      const float a = u - share * across, b = v - share * down, squared = a * a + b * b;
      const float nearest = std::max(radius + margins[x] * unit, 0.f);
      if (squared >= nearest * nearest || least >= margins[x]) continue;
      margins[x] = std::max((std::sqrt(squared) - radius) / unit, least);
      owners[x] = {body, capsule.part};
    }
  }
  return box;
}

}  // namespace

void BodyShapes::draw(std::span<const Skeleton> skeletons, int width, int height) {
  if (!bodies.empty()) margins.fill(kReach);
  bodies.clear();
  for (const Skeleton& skeleton : skeletons) {
    const float size = height_of(skeleton);
    if (size == 0) continue;
    if (margins.empty()) margins = {width, height, kReach}, owners = {width, height};
    Box all{width, height, 0, 0};
    for (const Capsule& capsule : capsules_of(completed(skeleton))) {
      const Box box = draw_capsule(capsule, size, bodies.size(), *this);
      all = {std::min(all.left, box.left), std::min(all.top, box.top),
             std::max(all.right, box.right), std::max(all.bottom, box.bottom)};
    }
    bodies.push_back({skeleton.id, all});
  }
}

void BodyShapes::paint(float limit, std::uint8_t value, Mask& mask) const {
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    each_pixel(body, [&](int x, int y, float margin, int) {
      if (margin < limit) mask[y][x] = value;
    });
  }
}

}  // namespace limbwise::segment
