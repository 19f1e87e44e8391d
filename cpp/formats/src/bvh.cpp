#include "limbwise/formats/bvh.hpp"

#include <numeric>
#include <utility>

#include "formats/src/text.hpp"
#include "formats/src/words_kernel.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::formats {
namespace {

constexpr std::size_t kRowsInTask = 512, kRowsInCache = 64, kLongestRow = 1 << 24;

class Header {
 public:
  explicit Header(std::string_view text) : text_(text), rest_(text) {}

  std::string_view rest() const { return rest_; }
  int columns() const { return columns_; }

  /// Reads up to and including the word MOTION.
  std::vector<Node> hierarchy() {
    for (auto word = take_word(rest_); !is_word(word, "hierarchy"); word = take_word(rest_)) {
      require(!word.empty(), "not a BVH file: it has no HIERARCHY");
    }
    for (auto word = next_word(); !is_word(word, "motion"); word = next_word()) {
      if (is_word(word, "root") || is_word(word, "joint") || is_word(word, "end")) {
        open(word);
      } else if (current_ >= 0 && word == "}") {
        current_ = rig_[current_].parent;
      } else if (current_ >= 0 && is_word(word, "offset")) {
        for (double& value : rig_[current_].offset) value = number();
      } else if (current_ >= 0 && is_word(word, "channels")) {
        channels();
      } else {
        refuse(text_, word, quoted(word) + " does not belong here in a hierarchy");
      }
    }
    if (current_ >= 0) refuse(text_, rest_, quoted(rig_[current_].name) + " is never closed");
    require(columns_ > 0, "the hierarchy has no channels");
    return std::move(rig_);
  }

  /// Reads up to and including the seconds after "Frame Time:".
  double frame_time() {
    for (int field = 0; field < 2; ++field) {
      const std::size_t colon = rest_.substr(0, 200).find(':');
      if (colon == std::string_view::npos) break;
      const std::string_view label = trimmed(rest_.substr(0, colon));
      rest_.remove_prefix(colon + 1);
      const double value = number();
      if (label.size() > 4 && is_word(label.substr(label.size() - 4), "time")) return value;
    }
    refuse(text_, rest_, "MOTION is not followed by 'Frames:' and 'Frame Time:'");
  }

 private:
  std::string_view next_word() {
    const std::string_view word = take_word(rest_);
    if (word.empty()) refuse(text_, word, "the file ends before its MOTION");
    return word;
  }

  double number() { return number_at(text_, take_word(rest_).data()); }

  void open(std::string_view keyword) {
    if (rig_.size() == kMaxNodes) refuse(text_, keyword, "there are over 10,000 joints");
    // A name may hold spaces, and its brace may share its line.
    const std::size_t brace = rest_.substr(0, 1000).find('{');
    const std::string_view name = trimmed(rest_.substr(0, brace));
    if (brace == std::string_view::npos || name.find_first_of("\r\n") != std::string_view::npos) {
      refuse(text_, keyword, "a joint's name is not followed by '{'");
    }
    rest_.remove_prefix(brace + 1);
    Node node;
    const bool is_end = is_word(keyword, "end") && current_ >= 0;
    node.name = is_end ? rig_[current_].name.substr(0, 1000) + "_End" : std::string(name);
    node.parent = std::exchange(current_, static_cast<int>(rig_.size()));
    rig_.push_back(std::move(node));
  }

  void channels() {
    auto& list = rig_[current_].channels;
    const double count = number();
    if (count < 0 || list.size() + count > 6) refuse(text_, rest_, "a joint has up to 6 channels");
    list.reserve(6);
    for (int i = 0; i < count; ++i) {
      const std::string_view word = next_word();
      const int axis = lower(word[0]) - 'x';
      const bool turns = is_word(word.substr(1), "rotation");
      if (axis < 0 || axis > 2 || !(turns || is_word(word.substr(1), "position"))) {
        refuse(text_, word, quoted(word) + " is not a channel, such as Xposition or Zrotation");
      }
      list.push_back({columns_++, axis, turns});
    }
  }

  std::string_view text_, rest_;
  std::vector<Node> rig_;
  int current_ = -1, columns_ = 0;
};

bool reaches_down_z(std::span<const Node> rig) {
  std::vector<Eigen::Vector3d> places(rig.size(), Eigen::Vector3d::Zero());
  Eigen::Vector3d lowest = Eigen::Vector3d::Zero();
  for (std::size_t i = 0; i < rig.size(); ++i) {
    if (rig[i].parent >= 0) places[i] = places[rig[i].parent] + rig[i].offset;
    lowest = lowest.cwiseMin(places[i]);
  }
  return lowest.z() < lowest.y();
}

}  // namespace

Bvh::Bvh(std::string_view text) : text_(text) {
  Header header(text);
  rig_ = header.hierarchy();
  columns_ = header.columns();
  frame_time_ = header.frame_time();
  rests_along_z_ = reaches_down_z(rig_);
  const char line_end = line_end_of(text);
  runtime::PeriodicCheckpoint checkpoints(4096);
  for (std::string_view rest = header.rest(); !rest.empty();) {
    const std::string_view row = trimmed(take_line(rest, line_end));
    if (row.empty()) continue;
    // So that the memory asked for stays in proportion to the file.
    if (row.size() + 1 < 2u * columns_ || row.size() > kLongestRow) {
      std::vector<int> starts;
      read_row(row, {}, starts, nullptr);
    }
    rows_.push_back(row);
    checkpoints.step();
  }
  require(!rows_.empty(), "there are no frames");
  drop_offsets_that_moves_replace();
}

void Bvh::read_row(std::string_view row, std::span<const int> columns, std::vector<int>& starts,
                   double* values) const {
  if (row.size() > kLongestRow) refuse(text_, row, "the line is over 16 MB long");
  starts.resize(std::max(starts.size(), row.size() / 2 + 1 + kSpareStarts));
  const auto kernel = LIMBWISE_DISPATCH(find_words);
  const int count = kernel(row.data(), static_cast<int>(row.size()), starts.data());
  if (count != columns_) {
    const bool is_last = trimmed({row.end(), text_.end()}).empty();
    refuse(text_, row,
           std::to_string(count) + " values for " + std::to_string(columns_) + " channels" +
               (is_last && count < columns_ ? "; the file is cut off" : ""));
  }
  const auto convert = LIMBWISE_DISPATCH(read_plain_numbers);
  const int wanted = static_cast<int>(columns.size());
  const bool has_room = text_.data() + text_.size() - (row.data() + row.size()) >= kNumberReach;
  if (has_room && !convert(row.data(), starts.data(), columns.data(), wanted, values)) return;
  for (int i = 0; i < wanted; ++i) {
    if (has_room && !std::isnan(values[i])) continue;
    values[i] = number_at(text_, row.data() + starts[columns[i]]);
  }
}

// Most programs write a joint's whole place into its position channels, and some only its way
// from the offset. The first frame shows which.
void Bvh::drop_offsets_that_moves_replace() {
  std::vector<int> columns(columns_), starts;
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<double> values(columns_);
  read_row(rows_[0], columns, starts, values.data());
  for (Node& node : rig_) {
    Eigen::Vector3d move = Eigen::Vector3d::Zero(), covered = move;
    for (const auto [column, axis, turns] : node.channels) {
      if (turns) continue;
      move[axis] = values[column];
      covered[axis] = node.offset[axis];
    }
    if ((move - covered).squaredNorm() < move.squaredNorm()) node.offset -= covered;
  }
}

void Bvh::locate(std::span<const int> chosen, double* points, std::span<const int> oriented,
                 double* axes) const {
  const Kinematics kinematics(rig_, chosen, oriented);
  const std::vector<int>& columns = kinematics.columns();
  runtime::parallel_ranges(frames(), kRowsInTask, [&](std::size_t first, std::size_t end) {
    std::vector<int> starts;
    std::vector<double> values(kRowsInCache * columns.size());
    for (; first < end; first += kRowsInCache) {
      const std::size_t count = std::min(kRowsInCache, end - first);
      for (std::size_t i = 0; i < count; ++i) {
        read_row(rows_[first + i], columns, starts, values.data() + i * columns.size());
      }
      kinematics.pose(values.data(), count, points + first * chosen.size() * 3,
                      axes ? axes + first * 9 : nullptr, frames());
    }
  });
}

}  // namespace limbwise::formats
