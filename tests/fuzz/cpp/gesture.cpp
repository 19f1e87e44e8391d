#include "harness.hpp"
#include "limbwise/gesture/spotter.hpp"

void read(std::string_view bytes) {
  const auto model = gesture::Model::from_bytes(bytes);
  expect(model.bytes() == bytes, "the model is not written as it was read");
  const int joints = model.rig.clip_joints, axes = model.rig.axes;
  std::vector<double> times, positions;
  for (int frame = 0; frame < 12; ++frame) {
    times.push_back(frame / 10.0);
    for (int i = 0; i < joints * axes; ++i) positions.push_back(i + std::sin(0.2 * frame * i));
  }
  const gesture::Clip clip{times, positions, joints, axes};
  const gesture::Verdict verdict = model.classify({&clip, 1})[0];
  expect(verdict.label >= 0 && verdict.label < model.classes(), "no such class");
  expect(all_finite(verdict.probabilities), "a probability is not finite");
  expect(std::isfinite(verdict.familiarity), "the familiarity is not finite");
  gesture::Spotter spotter(model, {0.f, 0.f});
  for (const auto& events : {spotter.push(clip), spotter.finish()}) {
    for (const gesture::Event& event : events) {
      expect(event.when.length() > 0 && std::isfinite(event.confidence), "an impossible event");
    }
  }
}
