#include "segmentation/src/scale.hpp"

#include <string>

#include "limbwise/regions/image.hpp"
#include "limbwise/runtime/errors.hpp"
#include "segmentation/src/blobs.hpp"
#include "segmentation/src/colour_kernel.hpp"

namespace limbwise::segment {
namespace {

int parts(int length, int factor) { return (length + factor - 1) / factor; }

std::string size_text(int width, int height) {
  return std::to_string(width) + "x" + std::to_string(height);
}

/// The pixel next to (x, y), or that one itself, with the colour nearest to `pixel`'s.
std::pair<int, int> most_alike(const Colours& colours, int x, int y, const std::uint8_t* pixel,
                               int channels) {
  const int next = channels / 3;
  const Colour colour = colour_of(pixel[0], pixel[next], pixel[2 * next]);
  const auto distance = [&](int u, int v) {
    return std::abs(colours[0][v][u] - colour.luma) + std::abs(colours[1][v][u] - colour.blue) +
           std::abs(colours[2][v][u] - colour.red);
  };
  std::pair best(x, y);
  float least = distance(x, y) / 2;  // Its own working pixel has the benefit of the penalty.
  for (int v = std::max(y - 1, 0); v < std::min(y + 2, colours.height()); ++v) {
    for (int u = std::max(x - 1, 0); u < std::min(x + 2, colours.width()); ++u) {
      if (const float apart = distance(u, v); apart < least) least = apart, best = {u, v};
    }
  }
  return best;
}

}  // namespace

void Scale::check(const Frame& frame) const {
  require(frame.channels == 1 || frame.channels == 3, "a frame is RGB or grey: 3 channels or 1");
  require(std::min(frame.width, frame.height) >= 8, "a frame must be at least 8x8 pixels");
  const std::size_t pixels = std::size_t(frame.width) * frame.height;
  require(pixels <= regions::kMaxPixels, "the frame has over 8192x8192 pixels");
  require(frame.pixels.size() == pixels * frame.channels, "the pixels do not fill the frame");
  if (width_ > 0 && (frame.width != width_ || frame.height != height_)) {
    throw InputError("a frame is " + size_text(frame.width, frame.height) +
                     " pixels, but the first was " + size_text(width_, height_));
  }
}

void Scale::shrink(const Frame& frame, Colours& colours) {
  check(frame);
  width_ = frame.width, height_ = frame.height;
  while (parts(width_, factor_) * parts(height_, factor_) > working_pixels_) ++factor_;
  const int width = parts(width_, factor_), height = parts(height_, factor_);
  if (colours.width() == 0) colours = Colours(width, height);
  for_rows(width_ * factor_ / 2, height, [&](int y) {
    thread_local std::vector<float> scratch;
    scratch.resize(std::size_t(width) * factor_ * (frame.channels + 3));
    const int top = y * factor_;
    LIMBWISE_DISPATCH(shrink_row)
    ({&frame.pixels[std::size_t(top) * width_ * frame.channels], width_,
      std::min(factor_, height_ - top), frame.channels, factor_},
     scratch.data(), colours[0][y], colours[1][y], colours[2][y]);
    for (auto& plane : colours) plane.pad(y);
  });
}

std::vector<Skeleton> Scale::shrink(std::span<const Skeleton> skeletons) const {
  constexpr float kFar = 1e6f;
  require(skeletons.size() <= kMaxSkeletons, "a frame has over 200 skeletons");
  std::vector<Skeleton> small(skeletons.begin(), skeletons.end());
  for (Skeleton& skeleton : small) {
    require(std::ranges::count(small, skeleton.id, &Skeleton::id) == 1,
            "two skeletons of a frame have the same number");
    each_joint(skeleton, [&](Joint& joint) {
      const auto [x, y, confidence] = joint;
      const bool known = std::abs(x) < kFar && std::abs(y) < kFar && confidence >= 0;
      joint = known ? Joint{x / factor_, y / factor_, std::min(confidence, 1.f)} : Joint{};
    });
  }
  return small;
}

template <class Label>
std::vector<Label> Scale::enlarge(const Plane<Label>& labels, const Mask& mask,
                                  const Colours& colours, const Frame& frame) const {
  std::vector<Label> large(std::size_t(width_) * height_);
  const int factor = factor_, width = width_;
  if (factor == 1) {
    for (int y = 0; y < height_; ++y) std::copy_n(labels[y], width, &large[std::size_t(y) * width]);
    return large;
  }
  const Mask near = dilated(mask, 1);
  for_rows(width * factor / 2, mask.height(), [&](int y) {
    const int top = y * factor, bottom = std::min(top + factor, height_);
    const Label* from = labels[y];
    Label* first = &large[std::size_t(top) * width];
    for (int offset = 0; offset < factor; ++offset) {
      for (int u = offset, x = 0; u < width; u += factor, ++x) first[u] = from[x];
    }
    for (int v = 1; v < bottom - top; ++v) std::copy_n(first, width, first + v * width);
    const std::uint8_t *close = near[y], *above = mask[y - 1], *row = mask[y], *below = mask[y + 1];
    for (int x = 0; x < mask.width(); ++x) {
      if (!close[x] || (row[x - 1] & row[x] & row[x + 1] & above[x] & below[x])) continue;
      for (int v = top; v < bottom; ++v) {
        for (int u = x * factor; u < std::min((x + 1) * factor, width); ++u) {
          const std::size_t at = std::size_t(v) * width + u;
          const auto [best_x, best_y] =
              most_alike(colours, x, y, &frame.pixels[at * frame.channels], frame.channels);
          large[at] = labels[best_y][best_x];
        }
      }
    }
  });
  return large;
}

template std::vector<std::uint8_t> Scale::enlarge(const Mask&, const Mask&, const Colours&,
                                                  const Frame&) const;
template std::vector<regions::Label> Scale::enlarge(const Plane<regions::Label>&, const Mask&,
                                                    const Colours&, const Frame&) const;

Box Scale::enlarge(const Box& box) const {
  return {box.left * factor_, box.top * factor_, std::min(box.right * factor_, width_),
          std::min(box.bottom * factor_, height_)};
}

std::vector<std::uint8_t> Scale::enlarge_to_rgb(const Colours& colours) const {
  std::vector<std::uint8_t> rgb;
  rgb.reserve(std::size_t(width_) * height_ * 3);
  for (int v = 0; v < height_; ++v) {
    for (int u = 0; u < width_; ++u) {
      const int x = u / factor_, y = v / factor_;
      const float luma = colours[0][y][x], red = luma + colours[2][y][x] / kRedScale,
                  blue = luma + colours[1][y][x] / kBlueScale;
      for (float value : {red, (luma - kRedShare * red - kBlueShare * blue) / kGreenShare, blue}) {
        rgb.push_back(static_cast<std::uint8_t>(std::clamp(value + 0.5f, 0.f, 255.f)));
      }
    }
  }
  return rgb;
}

}  // namespace limbwise::segment
