// A box and a lasting number for each person in the masks.
#pragma once

#include <map>
#include <optional>

#include "segmentation/src/blobs.hpp"
#include "segmentation/src/body_shape.hpp"

namespace limbwise::segment {

/// Each target predicts its box at constant speed. A blob goes to the target that covers it best.
/// Pieces of one person that lie above each other share a target, and a blob that holds several
/// known people is divided among them.
///
/// A skeleton's target gets the pixels within its reach, and no others.
class BlobTracker {
 public:
  /// Takes what only adjoins a skeleton's person, such as their reflection, out of the mask.
  /// While a detector is `looking`, a target without a skeleton must travel to be a person.
  std::vector<Person> follow(Mask& mask, const BodyShapes& shapes, bool looking);
  /// Says that the camera has moved, so that what has shifted so far has not travelled.
  void forget_travel();

 private:
  struct Target {
    int id;                     ///< 0 until it is reported.
    float x, y, width, height;  ///< The centre and size of its box.
    float speed_x = 0, speed_y = 0;
    int seen = 0, missed = 0;  ///< Frames in all, and frames since the last.
    Blob pixels{};
    Box body{};                  ///< Around the pixels of its main blob.
    std::optional<Box> first{};  ///< Where its travel is counted from.
    bool shares = false, has_skeleton = false;

    float overlap(const Box& box) const;
    bool moves_with(const Target& other) const;
    bool is_part_of(const Target& other) const;
    void correct();
  };

  Target& add_target(const Box& box);
  /// Gives each skeleton's pixels to its target, and returns the rest of the mask.
  Mask follow_skeletons(Mask& mask, const BodyShapes& shapes);
  /// Lists for each blob the different people who should be in it.
  std::vector<std::vector<Target*>> predict(const std::vector<Blob>& blobs);
  /// The target that has a larger blob, of which this one looks like a piece; or none.
  Target* whole_of(const Blob& blob, const Target* own);
  void claim(const Blob& blob, std::span<Target* const> owners);

  std::vector<Target> targets_;
  std::map<int, int> ids_;  ///< By the skeletons' numbers.
  int last_id_ = 0;
};

}  // namespace limbwise::segment
