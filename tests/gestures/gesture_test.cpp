// Gestures from C++: train on an arm of three joints, keep the model as bytes, and spot with it.
#include <cstdio>
#include <numbers>

#include "limbwise/gesture/spotter.hpp"
#include "limbwise/gesture/training.hpp"

namespace {

using namespace limbwise::gesture;

struct Recording {
  std::vector<double> times, positions;

  /// Gesture 0 lifts the whole arm, 1 bends the elbow, and any other number rests.
  void add(int gesture, int frames) {
    for (int i = 0; i < frames; ++i) {
      const double swing = 2 * std::pow(std::sin(std::numbers::pi * i / frames), 2);
      const double upper = gesture == 0 ? swing : 0, lower = gesture == 1 ? swing : upper;
      const double x = std::sin(upper), y = -std::cos(upper);
      times.push_back(times.size() / 30.0);
      positions.insert(positions.end(), {0, 0, x, y, x + std::sin(lower), y - std::cos(lower)});
    }
  }
  Clip clip() const { return {times, positions, 3, 2}; }
};

}  // namespace

int main() {
  const std::vector<int> labels{0, 1, 0, 1};
  std::vector<Recording> examples(labels.size());
  std::vector<Clip> clips;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    examples[i].add(labels[i], 30 + 4 * i);
    clips.push_back(examples[i].clip());
  }
  TrainOptions options;
  options.effort = 0.25;
  const Model model = Model::from_bytes(train(clips, labels, options).bytes());

  Recording stream;
  for (int gesture : {-1, 1, -1, 0, 1, -1, -1}) stream.add(gesture, 35);
  std::vector<int> found;
  for (const Event& event : Spotter(model).push(stream.clip())) {
    std::printf("gesture %d from %.2f to %.2f s\n", event.label, event.when.start, event.when.end);
    found.push_back(event.label);
  }
  return found == std::vector{1, 0, 1} ? 0 : 1;
}
