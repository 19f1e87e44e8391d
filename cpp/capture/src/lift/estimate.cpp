#include "limbwise/lift/estimate.hpp"

#include <Eigen/Geometry>

#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {
namespace {

using body::kJoints;

constexpr std::size_t kChunkTicks = 1536;
constexpr std::size_t kWarmUpTicks = 32;  // After this many, features no longer show their start.

constexpr std::size_t kEdgeTicks = 2;  // Interpolation reads this far past a chunk.

/// Each pass starts its patches at another tick, and every other one sees the mirror image.
struct Pass {
  std::size_t late;
  bool mirror;
};
constexpr std::array<Pass, kMaxPasses> kPasses = {{{0, false}, {2, true}, {3, false}, {1, true}}};

using Values = Eigen::Array<float, sizeof(Estimate) / sizeof(float), 1>;
auto values_of(const Estimate& estimate) { return Values::Map(estimate.joints.data()); }
auto values_of(Estimate& estimate) { return Values::Map(estimate.joints.data()); }

template <int N>
Eigen::Array<float, N, 1> spreads(const float (&logs)[N]) {
  return 0.02f * Eigen::Array<float, N, 1>::Map(logs).min(4.f).max(-4.f).exp();
}

/// One pass of the network over `ticks`; calls `take(tick, estimate)` for those in `wanted`.
template <class Take>
void run_pass(const Network& network, std::span<const Observation> ticks, body::Run wanted,
              bool from_detector, bool mirror, Take take) {
  const std::size_t padded = (ticks.size() + kPatch - 1) / kPatch * kPatch;
  std::vector<Features> features(padded);
  std::vector<VirtualCamera> cameras(padded);
  FeatureStream stream(from_detector, false);
  for (std::size_t t = 0; t < padded; ++t) {
    const Observation rays = t < ticks.size() ? ticks[t] : Observation{};
    cameras[t] = stream.push(mirror ? mirrored(rays) : rays, features[t].data());
  }
  std::vector<NetworkOutput> outputs(padded);
  network.run(features, outputs);
  for (std::size_t t = wanted.first; t < wanted.end; ++t) {
    const Estimate estimate = decode(outputs[t], features[t], cameras[t]);
    take(t, mirror ? mirrored(estimate) : estimate);
  }
}

}  // namespace

Estimate decode(const NetworkOutput& output, const Features& features,
                const VirtualCamera& camera) {
  const Eigen::Matrix3f to_real = camera.rotation.transpose();
  const float distance =
      0.5f * std::exp(std::clamp(0.3f * output.distance, -3.f, 3.f)) / camera.size;
  const ImagePoints rays =
      camera.size * (ImagePoints::Map(features.data()) + 0.5f * ImagePoints::Map(output.ray_shift));
  const float pelvis_depth = 0.5f * (output.depth[body::kLeftHip] + output.depth[body::kRightHip]);
  Estimate estimate;
  for (int j = 0; j < kJoints; ++j) {
    const float depth = std::max(1 + 0.5f * camera.size * (output.depth[j] - pelvis_depth), 0.1f);
    estimate.joints.col(j) = to_real * rays.col(j).homogeneous() * (distance * depth);
  }
  estimate.ray_spread = spreads(output.ray_spread);
  estimate.joint_spread = spreads(output.joint_spread);
  estimate.link_spread = spreads(output.link_spread);
  const Eigen::Vector3f picture_up(-std::sin(camera.roll), -std::cos(camera.roll), 0);
  estimate.up = to_real * (0.5f * Eigen::Vector3f::Map(output.up) + picture_up);
  estimate.velocity = to_real * Eigen::Vector3f::Map(output.velocity);
  estimate.contact = 1 / (1 + (-3 * Eigen::Array4f::Map(output.contact)).min(30.f).exp());
  estimate.pelvis_height = 0.9f + 0.3f * output.pelvis_height;
  return estimate;
}

Observation mirrored(const Observation& rays) {
  Observation mirror = rays;
  for (int j = 0; j < kJoints; ++j) {
    mirror.xy.col(body::other_side(j)) << -rays.xy(0, j), rays.xy(1, j);
    mirror.confidence[body::other_side(j)] = rays.confidence[j];
  }
  return mirror;
}

Estimate mirrored(Estimate estimate) {
  estimate.joints.row(0) *= -1;
  estimate.up.x() *= -1;
  estimate.velocity.x() *= -1;
  for (int j = 0; j < body::kPairedJoints; j += 2) {
    estimate.joints.col(j).swap(estimate.joints.col(j + 1));
    std::swap(estimate.ray_spread[j], estimate.ray_spread[j + 1]);
    std::swap(estimate.joint_spread[j], estimate.joint_spread[j + 1]);
  }
  for (int k = body::kLeftUpperArm; k < body::kRightFoot; k += 2) {
    std::swap(estimate.link_spread[k], estimate.link_spread[k + 1]);
  }
  for (int f = 0; f < kFootJoints; f += 2) std::swap(estimate.contact[f], estimate.contact[f + 1]);
  return estimate;
}

Estimate mix(const Estimate& a, const Estimate& b, float share) {
  Estimate mixed;
  values_of(mixed) = values_of(a) + share * (values_of(b) - values_of(a));
  return mixed;
}

Estimate between(std::span<const Estimate> frames, double step) {
  const std::size_t last = frames.size() - 1, low = std::min<std::size_t>(step, last);
  const std::size_t high = std::min(low + 1, last);
  const float share = std::min(step - low, 1.0);
  Estimate estimate = mix(frames[low], frames[high], share);
  if (low > 0 && high < last) {
    const auto second_difference = [&](std::size_t t) {
      return frames[t - 1].joints - 2 * frames[t].joints + frames[t + 1].joints;
    };
    estimate.joints -= 0.5f * share * (1 - share) *
                       ((1 - share) * second_difference(low) + share * second_difference(high));
  }
  return estimate;
}

Observation tick_at(body::Times times, std::span<const Observation> rays, double time) {
  Observation tick;
  JointValues seen = JointValues::Zero();
  float total = 0;
  body::blend_at(times, time, 1 / kTickRate, [&](std::size_t frame, float weight) {
    const JointValues weights = weight * (rays[frame].confidence > 0).cast<float>();
    tick.xy += rays[frame].xy * weights.matrix().asDiagonal();
    tick.confidence += weight * rays[frame].confidence;
    seen += weights;
    total += weight;
    tick.pixel = std::max(tick.pixel, rays[frame].pixel);
  });
  for (int j = 0; j < kJoints; ++j) {
    const float scale = seen[j] > 0.45f * total ? 1 / seen[j] : 0;
    tick.xy.col(j) *= scale;
    tick.confidence[j] *= scale;
  }
  return tick;
}

void estimate_run(const Network& network, body::Times times, std::span<const Observation> rays,
                  bool from_detector, int passes, std::span<Estimate> estimates) {
  const std::size_t count = body::tick_count(times, kTickRate);
  const std::size_t lead = network.reach() + kWarmUpTicks;
  const auto step_of = [&](double time) { return (time - times[0]) * kTickRate; };

  runtime::parallel_ranges(count, kChunkTicks, [&](std::size_t first, std::size_t end) {
    const std::size_t start = first - std::min(first, lead);
    std::vector<Observation> ticks(std::min(count, end + network.reach()) - start);
    for (std::size_t t = 0; t < ticks.size(); ++t) {
      ticks[t] = tick_at(times, rays, times[0] + (start + t) / kTickRate);
    }
    const body::Run wanted{std::max(first - start, kEdgeTicks) - kEdgeTicks,
                           std::min(end - start + kEdgeTicks, ticks.size())};
    std::vector<Estimate> found(wanted.size());
    std::vector<int> counts(wanted.size());
    for (const auto [late, mirror] : std::span(kPasses).first(passes)) {
      const std::size_t skip = ticks.size() >= 2 * kPatch ? late : 0;
      const body::Run shifted{std::max(wanted.first, skip) - skip, wanted.end - skip};
      run_pass(network, std::span(ticks).subspan(skip), shifted, from_detector, mirror,
               [&](std::size_t t, const Estimate& estimate) {
                 const std::size_t i = t + skip - wanted.first;
                 found[i] = ++counts[i] == 1 ? estimate : mix(found[i], estimate, 1.f / counts[i]);
               });
    }

    auto frame = std::ranges::partition_point(times, [&](double t) { return step_of(t) < first; });
    for (; frame != times.end() && (end == count || step_of(*frame) < end); ++frame) {
      estimates[frame - times.begin()] = between(found, step_of(*frame) - (start + wanted.first));
    }
  });
}

}  // namespace limbwise::lift
