// Biovision hierarchy files.
#pragma once

#include <string_view>

#include "limbwise/formats/rig.hpp"

namespace limbwise::formats {

/// A view of a file's text, which has to outlive it.
class Bvh {
 public:
  /// Reads the hierarchy and finds the rows. The file's own count of frames is not trusted.
  explicit Bvh(std::string_view text);

  /// An end site is a node named after its parent, with "_End".
  const std::vector<Node>& rig() const { return rig_; }
  std::size_t frames() const { return rows_.size(); }
  double frame_time() const { return frame_time_; }

  /// Whether the rest pose reaches further down Z than down Y.
  bool rests_along_z() const { return rests_along_z_; }

  /// Writes (frame, chosen node, axis) in the file's units and axes. `Kinematics` explains the
  /// rest.
  void locate(std::span<const int> chosen, double* points, std::span<const int> oriented = {},
              double* axes = nullptr) const;

 private:
  /// Converts some columns of a row. `starts` is scratch space.
  void read_row(std::string_view row, std::span<const int> columns, std::vector<int>& starts,
                double* values) const;
  void drop_offsets_that_moves_replace();

  std::string_view text_;
  std::vector<Node> rig_;
  std::vector<std::string_view> rows_;
  int columns_ = 0;
  double frame_time_ = 0;
  bool rests_along_z_ = false;
};

}  // namespace limbwise::formats
