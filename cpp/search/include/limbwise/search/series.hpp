// The steps of many clips, one after another.
#pragma once

#include "limbwise/search/descriptor.hpp"
#include "limbwise/search/steps.hpp"

namespace limbwise::search {

Step quantise(const Descriptor& descriptor);

/// Barriers are left out.
Box box_around(std::span<const Step> steps);

/// A series in someone else's memory, such as mapped files. Each passage is followed by at least
/// two barriers, which fill its last block.
struct SeriesView {
  std::span<const Step> steps;
  std::span<const Box> boxes;  ///< One for each block.
  std::span<const PassageRecord> passage_records;
};

struct Series {
  std::vector<Step> steps;
  std::vector<Box> boxes;
  std::vector<PassageRecord> passage_records;

  void append(std::span<const Passage> passages, std::int64_t clip);
  SeriesView view() const { return {steps, boxes, passage_records}; }
};

}  // namespace limbwise::search
