// Background subtraction for a fixed camera (paper C, Algorithms 1 and 2;
// docs/methods/segmentation.md). A Gaussian for each pixel gives log-odds of foreground, and a
// minimum cut labels merged regions.
//
// A Segmenter on its own is causal. Given a Survey of the whole clip, it also knows what lies
// behind people who are there from the first frame. Someone who stays on one spot never shows what
// lies behind them: give both their skeletons, from any pose detector.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "limbwise/regions/graph.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::segment {

/// A view of 8-bit pixels: (height, width, channels), with 3 channels for RGB or 1 for grey.
struct Frame {
  int width = 0, height = 0, channels = 3;
  std::span<const std::uint8_t> pixels;
};

/// In the frame's pixels, inside the picture or not; NaN if unknown. The confidence is from 0 to 1.
struct Joint {
  float x = NAN, y = NAN, confidence = 0;
};

struct Side {
  Joint shoulder, elbow, wrist, hand, hip, knee, ankle, heel, toe;
};

struct Skeleton {
  int id = 0;  ///< Any number that stays with the person.
  Joint head;  ///< Between the ears.
  std::array<Side, 2> sides;
};

inline constexpr std::size_t kMaxSkeletons = 200;  ///< In one frame.

/// What the labels are given to.
enum class Unit { kPixels, kPieces, kRegions };

struct Options {
  /// A change counts as foreground from this many standard deviations of the noise.
  double threshold = 3;
  /// Larger frames are shrunk by a whole factor; their outlines are then redrawn at full size.
  int working_pixels = 420'000;
  /// Whether results hold regions and people as well as the mask.
  bool describe = true;

  // Each of these switches off a part of the method, to measure what it adds.
  bool denoise = true;
  bool shadows = true;
  bool previous_frame = true;
  bool skeletons = true;
  Unit unit = Unit::kRegions;

  static void fields(auto& self, auto visit) {
    visit("threshold", self.threshold, Range{1, 20});
    visit("working_pixels", self.working_pixels, Range{4096, 9e6});
    visit("shadows", self.shadows, Flag{});
    visit("denoise", self.denoise, Flag{});
    visit("previous_frame", self.previous_frame, Flag{});
    visit("skeletons", self.skeletons, Flag{});
    visit("unit", self.unit, std::array{"pixels", "pieces", "regions"});
  }
  void check() const { check_fields(*this); }
};

/// Pixels from `left` and `top` up to, but without, `right` and `bottom`.
struct Box {
  int left = 0, top = 0, right = 0, bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
};

struct Person {
  int id;  ///< From 1, in order of appearance.
  Box box;
};

struct Result {
  std::vector<std::uint8_t> mask;       ///< 1 on the foreground, row by row.
  std::vector<regions::Label> regions;  ///< The mask's merged regions; `kNoRegion` elsewhere.
  std::vector<Person> people;
  /// The view is not the last frame's. If it could not be followed, only skeletons give a mask.
  bool camera_moved = false;
};

/// Frames spread evenly over a clip of any length, in bounded memory.
class Survey {
 public:
  explicit Survey(const Options& options = {});
  Survey(Survey&&) noexcept;
  ~Survey();

  /// Whether frame `index` is needed. Ask for each frame in order, and add those that are.
  bool wants(std::int64_t index) const;
  void add(const Frame& frame);
  /// Says who is in frame `index`, at any time after it was added. It need be told only of frames
  /// that it still `wants`.
  void place(std::int64_t index, std::span<const Skeleton> skeletons);
  /// How much the background alone leaves out of this frame's mask, as the largest share of any
  /// part of these bodies; 1 if the camera has moved. It tells whether skeletons are worth finding
  /// in every frame.
  double missed(const Frame& frame, std::span<const Skeleton> skeletons);

  struct State;

 private:
  friend class Segmenter;
  std::unique_ptr<State> state_;
};

class Segmenter {
 public:
  explicit Segmenter(const Options& options = {});
  /// Takes over the survey and its options.
  explicit Segmenter(Survey&& survey);
  ~Segmenter();

  /// Frames come in order, all of one size.
  Result push(const Frame& frame, std::span<const Skeleton> skeletons = {});
  /// The scene without its people, as RGB at the frames' size; empty until a frame has shown it.
  std::vector<std::uint8_t> background() const;

 private:
  class State;
  std::unique_ptr<State> state_;
  mutable std::mutex mutex_;
};

}  // namespace limbwise::segment
