#include "limbwise/gesture/model.hpp"

#include "limbwise/gesture/similarity.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::gesture {
namespace {

std::string skeleton_text(int joints, int axes) {
  return std::to_string(joints) + " joints in " + std::to_string(axes) + "D";
}

}  // namespace

void for_each_clip(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::string> errors(count);
  runtime::parallel_each(count, 8, [&](std::size_t i) {
    try {
      task(i);
    } catch (const InputError& error) {
      errors[i] = error.what();
    }
  });
  for (std::size_t i = 0; i < count; ++i) {
    if (!errors[i].empty()) throw InputError("clip " + std::to_string(i) + ": " + errors[i]);
  }
}

void Model::check(const Clip& clip) const {
  check_clip(clip);
  if (clip.joints != rig.clip_joints || clip.axes != rig.axes) {
    throw InputError("the skeleton has " + skeleton_text(clip.joints, clip.axes) + "; expected " +
                     skeleton_text(rig.clip_joints, rig.axes));
  }
}

std::optional<Poses> Model::poses_in(const Clip& clip, Interval window, int steps) const {
  Poses poses = resample(clip, rig.sources, window, steps);
  if (!rig.normalise(poses)) return std::nullopt;
  return poses;
}

Poses required_poses(const Model& model, const Clip& clip, Interval window, int steps) {
  auto poses = model.poses_in(clip, window, steps);
  require(poses.has_value(), "it shows no body: most joints are missing, or all lie on one point");
  return std::move(*poses);
}

Activations Model::forward(const Poses& poses) const {
  thread_local nn::Sequences image;
  thread_local nn::Pass pass;
  image.resize(1, kSteps, View{}.columns(rig));
  standardiser.draw(rig, poses, {}, image[0]);
  const std::vector<float> zeros(classes());
  Activations activations{zeros, zeros, zeros, zeros, {}, {}};
  for (const KernelClassifier& member : kernels)
    member.add_scores(image[0], 1.f / kernels.size(), activations.kernel_scores);
  for (const auto& [view, network] : members) {
    network.forward(image, pass, view.first_column(rig));
    for (int c = 0; c < classes(); ++c)
      activations.scores[c] += pass.scores[0][0][c] / members.size();
    const nn::Sequences& pooled = pass.pooled.back();
    activations.features.insert(activations.features.end(), pooled[0][0],
                                pooled[0][pooled.steps()]);
  }
  if (!templates.empty())
    activations.similarities = structural_similarities(activations.features, templates);
  if (exemplars.empty()) return activations;
  // Only the classes that their examples could still make the likeliest are compared with them.
  const std::vector<float> odds = log_odds(activations);
  const float least = std::ranges::max(odds) - inverse_temperature * likeness_weight;
  std::vector<bool> wanted;
  for (float value : odds) wanted.push_back(value >= least);
  activations.query = exemplars.query(rig, poses, wanted);
  activations.likenesses = exemplars.likenesses(activations.query);
  return activations;
}

std::vector<float> Model::log_odds(const Activations& activations) const {
  std::vector<float> odds(classes());
  for (int c = 0; c < classes(); ++c) {
    odds[c] = inverse_temperature * (dense_weight * activations.scores[c] +
                                     similarity_weight * activations.similarities[c] +
                                     kernel_weight * activations.kernel_scores[c] +
                                     likeness_weight * activations.likenesses[c]);
    require(std::isfinite(odds[c]), "the model's weights are too large to compute with");
  }
  return odds;
}

Verdict Model::predict(const Poses& poses) const {
  const Activations activations = forward(poses);
  auto probabilities = log_odds(activations);
  nn::softmax(probabilities);
  const int label =
      static_cast<int>(std::ranges::max_element(probabilities) - probabilities.begin());
  float similarity = std::max(activations.similarities[label], 0.f);
  if (!exemplars.empty()) {
    const float distance = exemplars.nearest(activations.query, label).warped;
    const float nearness = closeness(distance, exemplars.tolerances[label]);
    if (members.empty()) {
      similarity = nearness * closeness(activations.shortfall(label), shortfall_tolerance);
    } else {
      // Networks that know few classes find look-alikes similar too, so the examples set a ceiling.
      similarity = std::min(similarity, 2 * nearness);
    }
  }
  const float familiarity = probabilities[label] * similarity;
  return {std::move(probabilities), label, familiarity, familiarity >= least_familiarity};
}

std::vector<Verdict> Model::classify(std::span<const Clip> clips) const {
  std::vector<Verdict> verdicts(clips.size());
  for_each_clip(clips.size(), [&](std::size_t i) {
    check(clips[i]);
    std::vector<double> storage;
    const Clip clip = mended(clips[i], storage);
    verdicts[i] = predict(required_poses(*this, clip, extent_of(clip)));
  });
  return verdicts;
}

}  // namespace limbwise::gesture
