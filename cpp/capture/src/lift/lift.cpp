#include "limbwise/lift/lift.hpp"

#include "capture/src/lift/clip.hpp"
#include "limbwise/lift/focal_length.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {

void Options::validate() const {
  require((image_size.array() >= 1).all() && image_size.allFinite(),
          "the image size must be positive");
  check_fields(*this);
  if (!lens) return;
  const double longer = image_size.maxCoeff();
  require(
      (lens->focal.array() >= 0.1 * longer).all() && (lens->focal.array() <= 100 * longer).all(),
      "the focal length must be in pixels, from 0.1 to 100 times the image's longer side");
  require(lens->centre.allFinite(), "the principal point must be finite");
}

body::Lens Options::first_lens() const {
  const double usual = usual_focal(image_size.x(), image_size.y()).pixels;
  return lens.value_or(body::Lens{{usual, usual}, image_size / 2});
}

Result lift(const Network& network, const KeypointMap& map, const Keypoints& keypoints,
            const Options& options) {
  Clip clip = read_clip(network, map, keypoints, options);
  estimate_clip(network, options, clip);
  solve_clip(options, clip);
  return std::move(clip.result);
}

}  // namespace limbwise::lift
