#include "limbwise/lift/live.hpp"

#include "limbwise/body/forward_kinematics.hpp"
#include "limbwise/lift/focal_length.hpp"
#include "limbwise/lift/ground.hpp"
#include "limbwise/lift/outliers.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

using body::kPelvis;
using Eigen::Vector3d;

constexpr double kNever = -INFINITY;
constexpr double kInstant = 1e-6;
constexpr double kJitterSmoothing = 0.05;
// The solver's short window knows how the distance changes; its level settles this fast a tick.
constexpr double kDistanceSmoothing = 0.06;

std::array<FeatureStream, 2> fresh_features(const Options& options) {
  const FeatureStream stream(options.from_detector, true);
  return {stream, stream};
}

}  // namespace

LiveLifter::LiveLifter(const Network& network, KeypointMap map, const Options& options)
    : map_(std::move(map)),
      options_(options),
      lens_(options.first_lens()),
      focal_spread_(options.lens ? 0 : kTypicalFocalSpread),
      latest_(kNever),
      last_shown_(kNever),
      features_(fresh_features(options)),
      network_(network),
      fusion_(options.from_detector, kTicks),
      smoother_(kTicks),
      solver_(kTicks) {
  options.validate();
  body::joint_limits();  // Their first use allocates.
  require(options.method == Method::kLearnt, "live lifting has only the learnt method");
}

const LivePose* LiveLifter::push(double time, const double* xy, const double* confidence) {
  require(std::abs(time) < 1e10 && time >= latest_ + kInstant,
          "each frame's time must be a number of seconds, later than the one before");
  latest_ = time;
  const Observation rays = map_.rays(xy, confidence, lens_);
  if (time - last_shown_ > kLongestAbsence + kInstant) {
    if (!shows_person(rays)) return nullptr;
    restart(time);
  }
  if (shows_person(rays)) last_shown_ = time;
  add_frame(time, rays);
  // A tick that is all but due is taken now, so that 29.97 fps does not wait a frame for it.
  for (double tick; (tick = arrived_ + ticks_ / kTickRate) <= time + 0.1 / kTickRate;) {
    add_tick(tick);
  }
  if (time - kLiveLag < arrived_ - kInstant || ticks_ < kPatch) return nullptr;
  report(time - kLiveLag);
  return &result_;
}

void LiveLifter::restart(double time) {
  arrived_ = time;
  ticks_ = 0;
  frame_times_.clear();
  raw_frames_.clear();
  frames_.clear();
  tick_times_.clear();
  tick_rays_.clear();
  estimates_.clear();
  last_known_.fill(kNever);
  exchanges_ = {};
  features_ = fresh_features(options_);
  network_.reset();
  goniometer_ = {};
}

void LiveLifter::add_frame(double time, const Observation& rays) {
  frame_times_.push(time);
  raw_frames_.push(rays);
  const auto raw = raw_frames_.all();
  if (options_.repair_sides && raw.size() > 1) {
    exchanges_.advance(frame_times_.all(), raw, raw.size() - 1);
  }
  frames_.push(raw.back());
  exchange_sides(frames_.all().back(), exchanges_.best());
  reject_last_outliers(frame_times_.all(), frames_.all());
  const Statuses statuses = statuses_of(frames_.all().back());
  for (int j = 0; j < body::kJoints; ++j) {
    if (statuses[j] != Status::kMissing) last_known_[j] = time;
  }
}

void LiveLifter::add_tick(double time) {
  tick_times_.push(time);
  tick_rays_.push(tick_at(frame_times_.all(), frames_.all(), time));
  const Observation& rays = tick_rays_.all().back();
  std::array<Features, 2> features;
  cameras_.push({features_[0].push(rays, features[0].data()),
                 features_[1].push(mirrored(rays), features[1].data())});
  const auto outputs = network_.push(features);
  estimates_.push({});
  if (++ticks_ < kPatch) return;

  // Each tick is estimated once in every place of the patch. The later have seen more.
  const auto patch = estimates_.all().last<kPatch>();
  for (int i = 0; i < kPatch; ++i) {
    const auto view = [&](int v) {
      return decode(outputs[v * kPatch + i], network_.inputs()[v * kPatch + i],
                    cameras_.all()[i][v]);
    };
    const Estimate fresh = mix(view(0), mirrored(view(1)), 0.5f);
    patch[i] = ticks_ == kPatch || i == kPatch - 1 ? fresh : mix(patch[i], fresh, 0.7f);
  }
  solve();
}

void LiveLifter::solve() {
  const auto times = tick_times_.all();
  const auto fused = std::span(fused_).first(times.size());
  const auto poses = std::span(poses_).first(times.size());
  const bool first = ticks_ == kPatch;
  std::ranges::copy(estimates_.all(), fused.begin());
  const double jitter =
      keypoint_jitter(times.last<kPatch>(), tick_rays_.all().last<kPatch>(), fused.last<kPatch>());
  jitter_ = first ? jitter : std::lerp(jitter_, jitter, std::max(kJitterSmoothing, 1.0 / ticks_));
  fusion_.fuse(times, tick_rays_.all(), jitter_, fused);
  smoother_.smooth(times, jitter_, fused);

  const std::size_t due = times.size() - kPatch;
  bones_.add(fused[due], 1 / kTickRate);
  lengths_ = bones_.lengths();
  std::ranges::transform(fused, poses.begin(), &Estimate::pose);
  solver_.solve({times, fused, lengths_}, options_.iterations, poses);

  const auto distance = [&](std::size_t t) { return kPelvis.in(poses[t]).norm(); };
  distance_ = first ? distance(due)
                    : std::lerp(distance_ + distance(due) - distance(due - 1), distance(due),
                                std::max(kDistanceSmoothing, 1.0 / (ticks_ - kPatch + 1)));
  const double farther = distance_ / distance(due) - 1;
  for (body::Pose& pose : poses.last<kPatch>()) pose.colwise() += farther * kPelvis.in(pose);
  update_world(fused[due], poses[due]);
}

void LiveLifter::update_world(const Estimate& estimate, const body::Pose& pose) {
  if (world_samples_++ == 0) origin_ = kPelvis.in(pose);
  stature_sum_ += body::stature(pose);
  up_sum_ += estimate.up.cast<double>() * up_weight(estimate);
  // Until a foot has been planted, the network's height of the pelvis places the floor.
  constexpr double kGuessWeight = 0.01;
  const Vector3d up = up_sum_.normalized();
  floor_sum_ += kGuessWeight * (kPelvis.in(pose) - estimate.pelvis_height * up);
  floor_weight_ += kGuessWeight;
  for (int side = 0; side < 2; ++side) {
    floor_sum_ +=
        estimate.flat_foot(side) * (pose.col(body::kLeftAnkle + side) - body::kAnkleHeight * up);
    floor_weight_ += estimate.flat_foot(side);
  }
}

Statuses LiveLifter::statuses_at(double time) {
  const auto times = frame_times_.all();
  const auto nearest =
      std::ranges::min_element(times, {}, [&](double t) { return std::abs(t - time); });
  Statuses statuses = statuses_of(frames_.all()[nearest - times.begin()]);
  for (int j = 0; j < body::kJoints; ++j) {
    if (time - last_known_[j] <= options_.longest_gap / 2) {
      statuses[j] = std::max(statuses[j], Status::kInferred);
    }
  }
  infer_from_neighbours(statuses);
  const std::size_t due = estimates_.all().size() - kPatch;
  return forms_body(estimates_.all()[due], tick_rays_.all()[due]) ? statuses : Statuses{};
}

void LiveLifter::report(double time) {
  const std::size_t due = tick_times_.all().size() - kPatch;
  const double share = (time - tick_times_.all()[due]) * kTickRate;
  const Estimate estimate = mix(fused_[due], fused_[due + 1], std::max(share, 0.0));
  const double scale = scale_to_height(stature_sum_ / world_samples_, options_.height);
  const Vector3d up = up_sum_.normalized();

  result_.time = time;
  result_.statuses = statuses_at(time);
  result_.placement = place_camera(up, scale * up.dot(floor_sum_) / floor_weight_, scale * origin_);
  result_.margins = joint_margins(estimate, scale, focal_spread_);
  result_.link_spreads = link_spreads(estimate, scale);
  const body::Pose between = poses_[due] + share * (poses_[due + 1] - poses_[due]);
  result_.pose = scale * body::Posture(lengths_.shape, between).pose();
  result_.pose = result_.placement.to_world(result_.pose);
  blank_missing(result_.statuses, result_.pose, &result_.margins);
  result_.angles = goniometer_.measure(body::measured_links(result_.pose));
}

}  // namespace limbwise::lift
