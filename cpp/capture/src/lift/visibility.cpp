#include "limbwise/lift/visibility.hpp"

namespace limbwise::lift {
namespace {

using namespace body;

constexpr float kHighConfidence = 0.5f, kLowConfidence = 0.2f;
constexpr int kMinJoints = 3;

}  // namespace

bool shows_person(const Observation& frame) {
  return (frame.confidence >= kLowConfidence).count() >= kMinJoints;
}

Statuses statuses_of(const Observation& frame) {
  Statuses statuses{};
  for (int j = 0; j < kJoints; ++j) {
    const float confidence = frame.confidence[j];
    const bool behind_body = confidence > 0 && frame.confidence[other_side(j)] >= kHighConfidence;
    if (confidence >= kLowConfidence || behind_body) statuses[j] = Status::kInferred;
    if (confidence >= kHighConfidence) statuses[j] = Status::kSeen;
  }
  return statuses;
}

void infer_from_neighbours(Statuses& statuses) {
  const auto infer = [&](int joint, std::initializer_list<int> from) {
    const bool known =
        std::ranges::none_of(from, [&](int j) { return statuses[j] == Status::kMissing; });
    if (known) statuses[joint] = std::max(statuses[joint], Status::kInferred);
  };
  infer(kWaist, {kLeftShoulder, kRightShoulder});
  infer(kNeck, {kLeftShoulder, kRightShoulder});
  infer(kHead, {kNeck, kHeadTop});
  infer(kHeadTop, {kNeck, kHead});
}

void find_statuses(Times times, std::span<const Observation> frames, double longest_gap,
                   std::span<Statuses> statuses) {
  std::ranges::transform(frames, statuses.begin(), statuses_of);
  for (int j = 0; j < kJoints; ++j) {
    const auto known = [&](std::size_t t) { return statuses[t][j] != Status::kMissing; };
    auto runs = find_runs(times, longest_gap, known);
    if (runs.empty()) continue;
    // At either end only one side holds the guess in place, so it reaches half as far.
    if (times[runs.front().first] - times.front() <= longest_gap / 2) runs.front().first = 0;
    if (times.back() - times[runs.back().end - 1] <= longest_gap / 2)
      runs.back().end = times.size();
    for (const Run& run : runs) {
      for (auto& frame : run.of(statuses)) frame[j] = std::max(frame[j], Status::kInferred);
    }
  }
  std::ranges::for_each(statuses, infer_from_neighbours);
}

}  // namespace limbwise::lift
