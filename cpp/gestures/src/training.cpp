// Training has two rounds. The first leaves some examples out, and calibrates on them; the second
// goes on from there with all of them.
#include "limbwise/gesture/training.hpp"

#include "gestures/src/augment.hpp"
#include "gestures/src/calibration.hpp"
#include "gestures/src/exemplar_learning.hpp"
#include "gestures/src/kernel_learning.hpp"
#include "gestures/src/scenes.hpp"
#include "limbwise/nn/trainer.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::gesture {
namespace {

// Networks that see different features make different mistakes. The first two see them all, and
// are enough beside the kernels.
constexpr View kViews[] = {{kBones, kOffsets}, {kOffsets}, {kDistances, kOffsets}, {kTravel}};
constexpr View kSpotterView{kOffsets};
constexpr float kSimilarityWeight = 4, kKernelWeight = 10, kLikenessWeight = 5;
// The samples that a network, and the kernels, learn from in the second round.
constexpr double kMinSamples = 4000, kSamplesAClip = 24, kMaxSamples = 120'000;
constexpr double kMinKernelSamples = 160, kKernelSamplesAClip = 12, kMaxKernelSamples = 12'000;
constexpr double kFirstRoundShare = 0.35;
constexpr int kSpotterPace = 4;  // Its network learns from this many times as many samples.
// With fewer clips, networks take many times as long as the kernels and add little to them.
constexpr double kClipsForNetworks = 64;
constexpr float kKernelAugmentation = 0.5f;  // A linear read-out cannot absorb as much.
constexpr int kBatchesBetweenReports = 16, kStandardisingSamples = 128;

/// Returns the number of classes.
int check_request(std::span<const Clip> clips, std::span<const int> labels,
                  const TrainOptions& options) {
  require(!clips.empty(), "there are no clips to learn from");
  require(labels.size() == clips.size(), "there must be one label for each clip");
  require(options.groups.empty() || options.groups.size() == clips.size(),
          "there must be one group for each clip");
  check_fields(options);
  require(options.steps.dense || options.steps.similarity, "dense and similarity cannot both go");
  require(options.steps.kernels || options.steps.networks, "kernels and networks cannot both go");
  require(options.steps.networks || !options.steps.alters_networks(),
          "without networks, none of their steps can be left out");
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

/// Sets none if the examples are single poses, which have no start or end to find.
void set_window_lengths(Model& model, std::span<const Example> examples) {
  std::vector<float> durations;
  for (const Example& example : examples) durations.push_back(example.duration);
  std::ranges::sort(durations);
  const std::size_t odd = durations.size() / 50;
  model.typical = durations[durations.size() / 2];
  model.shortest = std::max(Model::kFastest * durations[odd], model.typical / 16);
  model.longest = std::min(Model::kSlowest * durations.rbegin()[odd], model.typical * 16);
  if (!(model.shortest > 0 && std::isfinite(model.longest)))
    model.shortest = model.typical = model.longest = 0;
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

/// A network in training.
struct Learner {
  nn::Trainer trainer;
  nn::Trainer::Sampler sampler;
  int pace;  ///< its batches for each of a member's
};

class TrainingRun {
 public:
  TrainingRun(Model& model, std::span<const Example> examples, int classes,
              const TrainOptions& options)
      : model_(model),
        examples_(examples),
        classes_(classes),
        options_(options),
        random_(options.seed) {}

  void run() {
    Variety variety = learn_exemplars(model_.rig, examples_, classes_, options_.groups);
    const Pool everyone(examples_, classes_);
    const auto samples = samples_from(everyone, std::max(kStandardisingSamples, classes_), 1);
    model_.standardiser = Standardiser::learn(model_.rig, samples);
    if (wants_networks()) add_networks();
    set_weights();
    total_ = 2 + batches_in(kFirstRoundShare) + batches_in(1);

    const auto held = choose_held_out(examples_, classes_, options_.groups, random_);
    learn(Pool(examples_, classes_, held), kFirstRoundShare);
    model_.exemplars = learn_exemplars(model_.rig, without(held), classes_, {}).exemplars;
    calibrate_on(held, variety);
    model_.exemplars = std::move(variety.exemplars);
    const bool spots_by_network = !learners_.empty() && model_.spots();
    if (spots_by_network) add_spotter(everyone);
    learn(everyone, 1);
    if (spots_by_network)
      model_.spotters.push_back({kSpotterView, learners_.back().trainer.network()});
  }

 private:
  bool wants_networks() const {
    const Steps& steps = options_.steps;
    const bool enough = options_.effort * examples_.size() >= kClipsForNetworks;
    return steps.networks && (enough || !steps.kernels || steps.alters_networks());
  }

  Learner& add_learner(View view, int outputs, int pace) {
    const auto shape = shape_of(view.columns(model_.rig), outputs, options_.steps);
    const nn::Random random(options_.seed, learners_.size() + 1);
    learners_.push_back({{shape, random, options_.steps.prelu}, {}, pace});
    return learners_.back();
  }

  void add_networks() {
    for (View own : std::span(kViews).first(options_.steps.kernels ? 2 : std::size(kViews))) {
      // One joint alone has no bones or distances.
      const View view = !options_.steps.ensemble || model_.rig.joints() == 1 ? View{} : own;
      model_.members.push_back({view, {}});
      add_learner(view, classes_, 1);
      if (!options_.steps.ensemble) break;
    }
  }

  void add_spotter(const Pool& pool) {
    Learner& spotter = add_learner(kSpotterView, classes_ + 1, kSpotterPace);
    spotter.sampler = [this, own = pool](nn::Random& random, auto image, auto target) mutable {
      const Poses poses = window_on_scene(own, model_, random, target);
      model_.standardiser.draw(model_.rig, poses, kSpotterView, image);
    };
  }

  /// Kernels and networks have an equal say.
  void set_weights() {
    const Steps& steps = options_.steps;
    const float networks = learners_.empty() ? 0 : steps.kernels ? 0.5f : 1;
    model_.kernel_weight = (1 - networks) * kKernelWeight;
    model_.likeness_weight = (1 - networks) * kLikenessWeight;
    model_.dense_weight = networks * steps.dense;
    // Alone, similarities need a larger weight to span as wide a range as the scores.
    model_.similarity_weight =
        networks * steps.similarity * kSimilarityWeight * (steps.dense ? 1 : 4);
  }

  int batches_in(double share) const {
    const double samples = std::min(kMinSamples + kSamplesAClip * examples_.size(), kMaxSamples);
    const double batches = share * options_.effort * samples / nn::Trainer::kBatch;
    return learners_.empty() ? 0 : static_cast<int>(std::ceil(batches));
  }

  Poses sample_of(const Example& example, const Pool& pool, float strength,
                  nn::Random& random) const {
    if (!options_.steps.augmentation) return example.play();
    return augmented_sample(example, pool, model_.rig, strength, random);
  }

  /// Of each class in turn.
  std::vector<Poses> samples_from(Pool pool, std::size_t count, float strength) {
    std::vector<const Example*> chosen(count);
    for (const Example*& example : chosen) example = &pool.next_balanced(random_);
    const std::uint64_t seed = next_seed();
    std::vector<Poses> samples(count);
    runtime::parallel_each(count, 64, [&](std::size_t i) {
      nn::Random own(seed, i);
      samples[i] = sample_of(*chosen[i], pool, strength, own);
    });
    return samples;
  }

  std::uint64_t next_seed() { return random_.below(1u << 31); }

  void report(int more) {
    done_ += more;
    if (options_.progress) options_.progress(done_, total_);
  }

  /// One round, `share` as long as the second.
  void learn(const Pool& pool, double share) {
    if (options_.steps.kernels) {
      const double wanted = kMinKernelSamples + kKernelSamplesAClip * examples_.size();
      const double count = std::max({share * std::min(options_.effort * wanted, kMaxKernelSamples),
                                     2. * examples_.size(), 8. * classes_});
      const auto samples = samples_from(pool, static_cast<std::size_t>(count), kKernelAugmentation);
      model_.kernels =
          learn_kernels(model_.rig, model_.standardiser, samples, classes_, next_seed());
    }
    report(1);
    if (!learners_.empty()) train_networks(pool, batches_in(share));
  }

  void train_networks(const Pool& pool, int batches) {
    for (std::size_t m = 0; m < model_.members.size(); ++m) {
      learners_[m].sampler = [this, view = model_.members[m].view, own = pool](
                                 nn::Random& random, auto image, auto target) mutable {
        const Example& example = own.next_balanced(random);
        target[example.label] = 1;
        model_.standardiser.draw(model_.rig, sample_of(example, own, 1, random), view, image);
      };
    }
    for (int first = 0; first < batches; first += kBatchesBetweenReports) {
      const int end = std::min(first + kBatchesBetweenReports, batches);
      runtime::parallel_for(learners_.size(), [&](std::size_t i) {
        auto& [trainer, sampler, pace] = learners_.rbegin()[i];  // The slowest starts first.
        for (int b = pace * first; b < pace * end; ++b)
          trainer.step(sampler, (b + 0.5f) / (pace * batches));
      });
      report(end - first);
    }
    for (std::size_t m = 0; m < model_.members.size(); ++m)
      model_.members[m].network = learners_[m].trainer.network();
    model_.templates = class_templates(model_, pool);
  }

  std::vector<Example> without(const std::vector<bool>& held) const {
    std::vector<Example> rest;
    for (std::size_t i = 0; i < examples_.size(); ++i) {
      if (!held[i]) rest.push_back(examples_[i]);
    }
    return rest;
  }

  void calibrate_on(const std::vector<bool>& held, const Variety& variety) {
    std::vector<Activations> activations;
    std::vector<int> labels;
    for (std::size_t i = 0; i < examples_.size(); ++i) {
      if (!held[i]) continue;
      runtime::checkpoint();
      activations.push_back(model_.forward(examples_[i].play()));
      labels.push_back(examples_[i].label);
    }
    calibrate(model_, activations, labels, variety,
              static_cast<float>(examples_.size()) / classes_);
  }

  Model& model_;
  std::span<const Example> examples_;
  int classes_;
  const TrainOptions& options_;
  nn::Random random_;
  int done_ = 0, total_ = 0;
  std::vector<Learner> learners_;  // one for each member, then the spotter's
};

}  // namespace

Model train(std::span<const Clip> given, std::span<const int> labels, const TrainOptions& options) {
  const int classes = check_request(given, labels, options);
  Model model;
  model.origin_joint = joint_at_origin(given);
  std::vector<std::vector<double>> storage(given.size());
  std::vector<Clip> clips;
  for (std::size_t i = 0; i < given.size(); ++i)
    clips.push_back(model.mended(given[i], storage[i]));
  model.rig = learn_rig(clips, options.twins, options.steps.scaling, options.any_heading);
  model.trims_time = options.steps.trimming;
  std::vector<Example> examples = examples_of(model, clips, labels);
  // A lone point's mirror image is another path, not the same one done with the other side.
  if (options.mirror && model.rig.joints() > 1) set_mirror_chances(model.rig, examples, classes);
  if (options.spotting) set_window_lengths(model, examples);
  TrainingRun(model, examples, classes, options).run();
  return model;
}

}  // namespace limbwise::gesture
