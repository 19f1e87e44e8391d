// Where a skeleton says that a body is: a capsule around each bone, with an adult's proportions.
#pragma once

#include "limbwise/segment/segmenter.hpp"
#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

/// Parts of a body that tend to have one colour each.
enum Part : std::uint8_t { kHead, kTrunk, kArms, kThighs, kShanks, kFeet, kParts };

/// Margins, which say how far outside the nearest capsule a pixel lies. Their unit is about the
/// outline's standard deviation, which comes from the joints' errors, from build and from clothes.
inline constexpr float kCore = -0.55f;  ///< Within it, a pixel is surely the person's.
inline constexpr float kClear = 2;      ///< Beyond it, hardly ever.
inline constexpr float kReach = 4;      ///< Beyond it, the skeleton says nothing.

/// All skeletons of a frame, at the working size.
struct BodyShapes {
  struct Body {
    int id;
    Box box;  ///< Around all that is within reach.
  };
  struct Owner {
    std::uint8_t body, part;
  };

  std::vector<Body> bodies;
  Plane<float> margins;  ///< At most `kReach`. Empty until there has been a skeleton.
  Plane<Owner> owners;   ///< Only where the margin is less than that.

  /// The skeletons are in working pixels.
  void draw(std::span<const Skeleton> skeletons, int width, int height);

  /// Calls `task(x, y, margin, part)` for each pixel within reach that is nearest to this body.
  template <class Task>
  void each_pixel(std::size_t body, Task task) const {
    const Box box = bodies[body].box;
    for (int y = box.top; y < box.bottom; ++y) {
      const float* margin = margins[y];
      const Owner* owner = owners[y];
      for (int x = box.left; x < box.right; ++x) {
        if (margin[x] < kReach && owner[x].body == body) task(x, y, margin[x], owner[x].part);
      }
    }
  }
  /// Sets the pixels whose margin is under `limit`.
  void paint(float limit, std::uint8_t value, Mask& mask) const;
};

}  // namespace limbwise::segment
