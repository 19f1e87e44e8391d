#include "limbwise/search/series.hpp"

namespace limbwise::search {

Step quantise(const Descriptor& descriptor) {
  Step step{};
  for (int d = 0; d < kDimensions; ++d) {
    // Halves round away from zero, so that mirroring and rounding commute.
    const float value = std::abs(descriptor[d]) < 1.002f ? kUnit * descriptor[d] : 0;
    step.values[d] = static_cast<std::int8_t>(value + std::copysign(0.5f, value));
  }
  return step;
}

Box box_around(std::span<const Step> steps) {
  Box box{};
  std::ranges::fill(box.low, 255);
  for (const Step& step : steps) {
    if (step.values[kBarrierByte]) continue;
    for (int d = 0; d < kBoxBytes; ++d) {
      const std::uint8_t value = step.values[d] + 128;
      box.low[d] = std::min(box.low[d], value);
      box.high[d] = std::max(box.high[d], value);
    }
  }
  return box;
}

void Series::append(std::span<const Passage> passages, std::int64_t clip) {
  Step barrier{};
  barrier.values[kBarrierByte] = 1;
  for (const Passage& passage : passages) {
    passage_records.push_back({std::ssize(steps), clip, passage.start, passage.end});
    std::ranges::transform(passage.steps, std::back_inserter(steps), quantise);
    // Two barriers, since an alignment may skip one step.
    steps.resize((steps.size() + 2 + kBlock - 1) / kBlock * kBlock, barrier);
  }
  while (boxes.size() * kBlock < steps.size()) {
    boxes.push_back(box_around({&steps[boxes.size() * kBlock], kBlock}));
  }
}

}  // namespace limbwise::search
