#include "limbwise/segment/segmenter.hpp"

#include <utility>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "segmentation/src/blob_tracker.hpp"
#include "segmentation/src/body_evidence.hpp"
#include "segmentation/src/chain_graph.hpp"
#include "segmentation/src/evidence_kernel.hpp"
#include "segmentation/src/ghosts.hpp"
#include "segmentation/src/patch_matcher.hpp"
#include "segmentation/src/survey.hpp"

namespace limbwise::segment {
namespace {

/// Frames between two choices of the view's patches, as the background slowly changes.
constexpr int kViewLife = 32;
/// A new view is believed once it has lasted this many frames; until then it may be a flash.
constexpr int kSettling = 5;
/// A camera that has moved is taken to be drifting for this many frames more.
constexpr int kUnsteady = 50;
/// The survey is consulted so seldom that it never takes much longer than the frames in between.
constexpr int kSurveyInterval = 50;
/// A mask over this share of the picture means that the scene has changed.
constexpr double kMaxForeground = 0.85;
/// A ghost stays put. Someone who walks does not leave a pixel unchanged for this many frames.
constexpr std::uint8_t kRest = 5;

/// A fade, a dropped signal or a dark room, of which nothing should be learnt.
bool is_black(const Plane<float>& luma) {
  constexpr float kVisible = 24;
  for (int y = 0; y < luma.height(); ++y) {
    if (std::any_of(luma[y], luma[y] + luma.width(), [](float it) { return it > kVisible; })) {
      return false;
    }
  }
  return true;
}

}  // namespace

class Segmenter::State {
 public:
  explicit State(Survey::State survey) : survey_(std::move(survey)) {}

  Result push(const Frame& frame, std::span<const Skeleton> skeletons) {
    survey_.scale.shrink(frame, colours_);
    Result result;
    const bool black = is_black(colours_[0]);
    if (black || !survey_.options.skeletons) skeletons = {};
    shapes_.draw(survey_.scale.shrink(skeletons), colours_.width(), colours_.height());
    survey_.has_skeletons |= !shapes_.bodies.empty();
    if (!black) result.camera_moved = follow_camera();
    unsteady_for_ = result.camera_moved ? kUnsteady : std::max(unsteady_for_ - 1, 0);
    comparison_.unsteady = unsteady_for_ > 0;
    const bool blind = black || lost_for_ > 0;
    if (!blind) consult_survey();
    survey_.opening.reset(), survey_.first = {};
    const runtime::Uninterrupted learning;
    Foreground foreground = blind ? cut(nullptr) : cut_and_learn();
    Mask& mask = foreground.mask;
    // Where there are skeletons, following people also tidies the mask.
    std::vector<Person> people;
    if (comparison_.unsteady) tracker_.forget_travel();
    if (survey_.options.describe || survey_.has_skeletons)
      people = tracker_.follow(mask, shapes_, survey_.has_skeletons);
    for (int y = 0; y < mask.height(); ++y) mask.pad(y);
    result.mask = survey_.scale.enlarge(mask, mask, colours_, frame);
    if (survey_.options.describe) describe(foreground, std::move(people), frame, result);
    previous_ = std::move(mask);
    return result;
  }

  std::vector<std::uint8_t> background() const {
    return still_.empty() ? std::vector<std::uint8_t>()
                          : survey_.scale.enlarge_to_rgb(background_.colours);
  }

 private:
  /// `comparison` is null while the view is lost.
  Foreground cut(const Comparison* comparison) {
    const Options& options = survey_.options;
    if (!shapes_.bodies.empty()) {
      evidence_.weigh(colours_, shapes_, comparison, background_.unseen);
      return find_foreground({evidence_.divided, evidence_.log_odds}, previous_, options);
    }
    if (!comparison) return {colours_.width(), colours_.height(), options};
    return find_foreground({comparison->change, comparison->evidence}, previous_, options);
  }

  /// Takes in the background that people have uncovered for the first time.
  void uncover() {
    Mask& unseen = background_.unseen;
    if (unseen.empty() || shapes_.bodies.empty()) return;
    for (int y = 0; y < unseen.height(); ++y) {
      for (int x = 0; x < unseen.width(); ++x) {
        if (!unseen[y][x] || shapes_.margins[y][x] < kClear) continue;
        comparison_.replace(background_, x, y);
        comparison_.evidence[y][x] = -1, unseen[y][x] = 0;
      }
    }
  }

  Foreground cut_and_learn() {
    comparison_.compare(colours_, background_, hidden_, survey_.options);
    uncover();
    Foreground foreground = cut(&comparison_);
    count_still();
    shapes_.paint(kReach, 0, still_);  // Someone with a skeleton is no ghost, however still.
    absorb_ghosts(colours_, comparison_, {still_, kRest}, 0, foreground.mask, background_);
    hidden_ = dilated(foreground.mask, kBlur);
    shapes_.paint(kClear, 1, hidden_);
    // A frame that is compared with itself would teach that there is no noise.
    if (view_age_ > 0 || surveyed_) comparison_.update(background_, hidden_, still_);
    detect_scene_change(foreground.mask);
    ++view_age_, ++since_survey_;
    return foreground;
  }

  void start_over() {
    background_ = Background(colours_);
    if (!shapes_.bodies.empty()) {
      background_.unseen = Mask(colours_.width(), colours_.height());
      shapes_.paint(kClear, 1, background_.unseen);
    }
    anchor_ = colours_[0];
    still_ = Mask(colours_.width(), colours_.height());
    previous_ = hidden_ = {};
    matcher_ = PatchMatcher(colours_[0]);
    view_age_ = scene_changed_for_ = lost_for_ = 0;
    surveyed_ = false;
  }

  /// Keeps the background on the frame's view, and says whether that view moved.
  bool follow_camera() {
    const runtime::Uninterrupted moving;
    if (still_.empty() || scene_changed_for_ >= kSettling) {
      start_over();
      return false;
    }
    const std::optional<Shift> shift = matcher_.find_in(colours_[0], PatchMatcher::kCrowded);
    lost_for_ = shift ? 0 : lost_for_ + 1;
    if (lost_for_ >= kSettling) start_over();
    if (!shift) return true;
    if (shift->any()) {
      for (int c = 0; c < 3; ++c) {
        background_.colours[c] = shifted(background_.colours[c], *shift, colours_[c]);
      }
      for (Plane<float>* plane :
           {&background_.luma_variance, &background_.chroma_variance, &background_.former}) {
        *plane = shifted(*plane, *shift, *plane);
      }
    }
    if (shift->any() || view_age_ % kViewLife == 0) matcher_ = PatchMatcher(background_.colours[0]);
    return shift->any();
  }

  void consult_survey() {
    if (surveyed_ || survey_.samples.empty() || since_survey_ < kSurveyInterval) return;
    auto learnt =
        survey_.opening ? std::move(*survey_.opening) : learn_background(survey_, colours_);
    const runtime::Uninterrupted adopting;
    since_survey_ = 0;
    if (learnt) {
      background_ = std::move(*learnt);
      matcher_ = PatchMatcher(background_.colours[0]);
      surveyed_ = true;
    }
  }

  void count_still() {
    for (int y = 0; y < still_.height(); ++y) {
      LIMBWISE_DISPATCH(count_still)
      (comparison_.expected[0][y], comparison_.change[0][y], background_.luma_variance[y],
       still_.width(), anchor_[y], still_[y]);
    }
  }

  void detect_scene_change(const Mask& mask) {
    int area = 0;
    for (const Blob& blob : find_blobs(mask)) area += blob.area;
    scene_changed_for_ =
        area > kMaxForeground * mask.width() * mask.height() ? scene_changed_for_ + 1 : 0;
  }

  void describe(Foreground& foreground, std::vector<Person> people, const Frame& frame,
                Result& result) {
    const Mask& mask = foreground.mask;
    for (int y = 0, width = mask.width(); y < mask.height(); ++y) {
      const std::uint8_t* inside = mask[y];
      regions::Label* row = foreground.regions[y];
      for (int x = 0; x < width; ++x) row[x] = inside[x] ? row[x] : regions::kNoRegion;
    }
    result.regions = survey_.scale.enlarge(foreground.regions, mask, colours_, frame);
    for (Person& person : people) person.box = survey_.scale.enlarge(person.box);
    result.people = std::move(people);
  }

  Survey::State survey_;
  Colours colours_;
  Background background_;
  Comparison comparison_;
  BodyShapes shapes_;
  BodyEvidence evidence_;
  PatchMatcher matcher_;
  BlobTracker tracker_;
  Plane<float> anchor_;
  Mask previous_, hidden_, still_;
  std::int64_t view_age_ = 0, since_survey_ = kSurveyInterval;
  int scene_changed_for_ = 0, lost_for_ = 0, unsteady_for_ = 0;
  bool surveyed_ = false;
};

Segmenter::Segmenter(const Options& options) : Segmenter(Survey(options)) {}

Segmenter::Segmenter(Survey&& survey) {
  require(survey.state_ != nullptr, "a segmenter has taken over this survey");
  state_ = std::make_unique<State>(std::move(*std::exchange(survey.state_, nullptr)));
}

Segmenter::~Segmenter() = default;

Result Segmenter::push(const Frame& frame, std::span<const Skeleton> skeletons) {
  const std::lock_guard lock(mutex_);
  return state_->push(frame, skeletons);
}

std::vector<std::uint8_t> Segmenter::background() const {
  const std::lock_guard lock(mutex_);
  return state_->background();
}

}  // namespace limbwise::segment
