// Training has two rounds. The first leaves some examples out, and calibrates on them; the second
// goes on from there with all of them.
#include "limbwise/gesture/training.hpp"

#include "gestures/src/augment.hpp"
#include "gestures/src/calibration.hpp"
#include "limbwise/nn/trainer.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::gesture {
namespace {

// Networks that see different features make different mistakes.
constexpr View kViews[] = {{kBones, kOffsets}, {kOffsets}, {kDistances, kOffsets}, {kTravel}};
constexpr View kSpotterView{kOffsets};
constexpr float kSimilarityWeight = 4;
// The samples that a member learns from in the second round; then the others' relative to that.
constexpr double kMinSamples = 4000, kSamplesAClip = 24, kMaxSamples = 120'000;
constexpr double kFirstRoundShare = 0.35, kSpotterShare = 4;
constexpr int kBatchesBetweenReports = 16, kStandardisingSamples = 256;

/// Returns the number of classes.
int check_request(std::span<const Clip> clips, std::span<const int> labels,
                  const TrainOptions& options) {
  require(!clips.empty(), "there are no clips to learn from");
  require(labels.size() == clips.size(), "there must be one label for each clip");
  require(options.groups.empty() || options.groups.size() == clips.size(),
          "there must be one group for each clip");
  check_fields(options);
  require(options.steps.dense || options.steps.similarity, "dense and similarity cannot both go");
  const auto [lowest, highest] = std::ranges::minmax(labels);
  require(highest > lowest, "there is only one class; at least two gestures are needed");
  require(lowest >= 0 && highest < kMaxClasses, "there may be at most 4096 gestures");
  std::vector<bool> present(highest + 1);
  for (int label : labels) present[label] = true;
  require(std::count(present.begin(), present.end(), false) == 0, "a class has no clip");

  Model like_first;
  like_first.rig.clip_joints = clips[0].joints, like_first.rig.axes = clips[0].axes;
  for_each_clip(clips.size(), [&](std::size_t i) { like_first.check(clips[i]); });
  const auto is_joint = [&](int twin) { return twin >= 0 && twin < clips[0].joints; };
  require(options.twins.empty() || (std::ssize(options.twins) == clips[0].joints &&
                                    std::ranges::all_of(options.twins, is_joint)),
          "twins must name a joint for each joint");
  return highest + 1;
}

std::vector<Example> examples_of(const Model& model, std::span<const Clip> clips,
                                 std::span<const int> labels) {
  std::vector<Example> examples(clips.size());
  for_each_clip(clips.size(), [&](std::size_t i) {
    const Interval extent = model.extent_of(clips[i]), wide = extent.widened(Example::kMargin);
    examples[i] = {required_poses(model, clips[i], wide, Example::kFineSteps), labels[i],
                   static_cast<float>(extent.length())};
  });
  return examples;
}

/// False if the examples are single poses, which have no start or end to find.
bool set_window_lengths(Model& model, std::span<const Example> examples) {
  std::vector<float> durations;
  for (const Example& example : examples) durations.push_back(example.duration);
  std::ranges::sort(durations);
  const std::size_t odd = durations.size() / 50;
  model.typical = durations[durations.size() / 2];
  model.shortest = std::max(0.75f * durations[odd], model.typical / 16);
  model.longest = std::min(1.4f * durations.rbegin()[odd], model.typical * 16);
  return model.typical > 0 && std::isfinite(model.longest);
}

nn::ConvNetShape shape_of(int inputs, int outputs, const Steps& steps) {
  const int width = steps.convolution ? 3 : 1, pool = steps.pooling ? 2 : 1;
  const int last_pool = steps.pooling ? kSteps / 4 : 1;
  return {kSteps, inputs, outputs, {{1, 48, pool}, {width, 64, pool}, {width, 96, last_pool}}};
}

std::vector<float> class_templates(const Model& model, const Pool& pool) {
  std::vector<std::vector<float>> means(pool.classes());
  runtime::parallel_for(means.size(), [&](std::size_t label) {
    const auto examples = pool.of_class(static_cast<int>(label));
    for (const Example* example : examples) {
      const auto features = model.forward(example->play()).features;
      means[label].resize(features.size());
      for (std::size_t i = 0; i < features.size(); ++i)
        means[label][i] += features[i] / examples.size();
    }
  });
  std::vector<float> templates;
  for (const auto& mean : means) templates.insert(templates.end(), mean.begin(), mean.end());
  return templates;
}

/// One network's share of a round.
struct Task {
  nn::Trainer* trainer;
  nn::Trainer::Sampler sampler;
  int batches;
};

class TrainingRun {
 public:
  TrainingRun(Model& model, std::span<const Example> examples, int classes,
              const TrainOptions& options)
      : model_(model), examples_(examples), classes_(classes), options_(options) {
    const double samples = std::min(kMinSamples + kSamplesAClip * examples.size(), kMaxSamples);
    batches_ = static_cast<int>(std::ceil(options.effort * samples / nn::Trainer::kBatch));
    first_batches_ = static_cast<int>(std::ceil(kFirstRoundShare * batches_));
  }

  void run() {
    nn::Random random(options_.seed);
    learn_standardiser(random);
    for (View view : kViews) {
      // One joint alone has no bones or distances.
      const bool whole = !options_.steps.ensemble || model_.rig.joints() == 1;
      model_.members.push_back({whole ? View{} : view, {}});
      trainers_.push_back(trainer_for(model_.members.back().view, classes_));
      if (!options_.steps.ensemble) break;
    }
    const auto held = choose_held_out(examples_, classes_, options_.groups, random);
    train_members(Pool(examples_, classes_, held), first_batches_, {});
    calibrate_on(held);

    const Pool everyone(examples_, classes_);
    if (!options_.spotting || !set_window_lengths(model_, examples_))
      return train_members(everyone, batches_, {});
    nn::Trainer spotter = trainer_for(kSpotterView, classes_ + 1);
    const auto sampler = [this, pool = everyone](nn::Random& own, auto image, auto target) mutable {
      const Poses poses = window_on_scene(pool, model_, own, target);
      model_.standardiser.draw(model_.rig, poses, kSpotterView, image);
    };
    train_members(everyone, batches_,
                  {{&spotter, sampler, static_cast<int>(kSpotterShare * batches_)}});
    model_.spotters.push_back({kSpotterView, spotter.network()});
  }

 private:
  Poses sample_of(const Example& example, const Pool& pool, nn::Random& random) const {
    if (options_.steps.augmentation) return augmented_sample(example, pool, model_.rig, random);
    return example.play();
  }

  void learn_standardiser(nn::Random& random) {
    Pool pool(examples_, classes_);
    std::vector<Poses> samples(std::max(kStandardisingSamples, classes_));
    for (Poses& sample : samples) sample = sample_of(pool.next_balanced(random), pool, random);
    model_.standardiser = Standardiser::learn(model_.rig, samples);
  }

  nn::Trainer trainer_for(View view, int outputs) const {
    return {shape_of(view.columns(model_.rig), outputs, options_.steps),
            nn::Random(options_.seed, trainers_.size() + 1), options_.steps.prelu};
  }

  /// Trains the members from `pool`, alongside any other tasks.
  void train_members(const Pool& pool, int batches, std::vector<Task> tasks) {
    for (std::size_t m = 0; m < trainers_.size(); ++m) {
      const auto sampler = [this, m, own = pool](nn::Random& random, auto image,
                                                 auto target) mutable {
        const Example& example = own.next_balanced(random);
        target[example.label] = 1;
        const Poses poses = sample_of(example, own, random);
        model_.standardiser.draw(model_.rig, poses, model_.members[m].view, image);
      };
      tasks.push_back({&trainers_[m], sampler, batches});
    }
    for (int first = 0; first < batches; first += kBatchesBetweenReports) {
      const int end = std::min(first + kBatchesBetweenReports, batches);
      runtime::parallel_for(tasks.size(), [&](std::size_t i) {
        const auto& [trainer, sampler, total] = tasks[i];
        for (long b = long{first} * total / batches; b < long{end} * total / batches; ++b) {
          trainer->step(sampler, (b + 0.5f) / total);
        }
      });
      done_ += end - first;
      if (options_.progress) options_.progress(done_, first_batches_ + batches_);
    }
    for (std::size_t m = 0; m < trainers_.size(); ++m)
      model_.members[m].network = trainers_[m].network();
    model_.templates = class_templates(model_, pool);
  }

  void calibrate_on(const std::vector<bool>& held) {
    std::vector<Activations> activations;
    std::vector<int> labels;
    for (std::size_t i = 0; i < examples_.size(); ++i) {
      if (!held[i]) continue;
      activations.push_back(model_.forward(examples_[i].play()));
      labels.push_back(examples_[i].label);
    }
    calibrate(model_, activations, labels, static_cast<float>(examples_.size()) / classes_);
  }

  Model& model_;
  std::span<const Example> examples_;
  int classes_;
  const TrainOptions& options_;
  int first_batches_ = 0, batches_ = 0, done_ = 0;
  std::vector<nn::Trainer> trainers_;
};

}  // namespace

Model train(std::span<const Clip> clips, std::span<const int> labels, const TrainOptions& options) {
  const int classes = check_request(clips, labels, options);
  const Steps& steps = options.steps;
  Model model;
  model.rig = learn_rig(clips, options.twins, steps.scaling, options.any_heading);
  model.trims_time = steps.trimming;
  model.dense_weight = steps.dense;
  // Alone, similarities need a larger weight to span as wide a range as the scores.
  model.similarity_weight = steps.similarity * kSimilarityWeight * (steps.dense ? 1 : 4);
  std::vector<Example> examples = examples_of(model, clips, labels);
  // A lone point's mirror image is another path, not the same one done with the other side.
  if (options.mirror && model.rig.joints() > 1) set_mirror_chances(model.rig, examples, classes);
  TrainingRun(model, examples, classes, options).run();
  return model;
}

}  // namespace limbwise::gesture
