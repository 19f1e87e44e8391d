// The learnt first estimate: a temporal network from features to a pose and how sure it is.
// training/network.py defines and trains the same layers.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "limbwise/lift/features.hpp"
#include "limbwise/nn/dense.hpp"

namespace limbwise::lift {

/// The deep layers run once for this many ticks.
inline constexpr int kPatch = 4;

using Features = std::array<float, kFeatures>;

/// One tick's raw output; `decode` in estimate.hpp gives it units.
struct NetworkOutput {
  float ray_shift[2 * body::kJoints];
  float depth[body::kJoints];
  float ray_spread[body::kJoints];
  float link_spread[body::kLinkCount];
  float joint_spread[body::kJoints];
  float distance;
  float up[3];
  float velocity[3];
  float contact[4];
  float pelvis_height;
  float padding[9];
};

class Network {
 public:
  /// `weights` is the content of a weight file.
  explicit Network(std::string_view weights);

  /// Runs one clip, whose tick count is a multiple of `kPatch`.
  void run(std::span<const Features> features, std::span<NetworkOutput> outputs) const;

  /// How many ticks to either side can affect an output.
  int reach() const;

 private:
  friend class NetworkStream;

  struct Block {
    int dilation;
    nn::Dense expand, reduce;
  };
  struct Scratch {
    Scratch(const Network& network, int patches);
    std::vector<float> state, mixed, expanded, gated, detail, head;
  };
  /// Given a block's number and each patch's shared channels, writes those of its neighbours.
  using Neighbours = std::function<void(int block, nn::Rows<const float> shared,
                                        nn::Rows<float> earlier, nn::Rows<float> later)>;

  void run_layers(const Features* features, int patches, const Neighbours& neighbours,
                  Scratch& scratch, NetworkOutput* outputs) const;
  int width() const { return embed_.outputs(); }
  int shared_width() const { return width() / 2; }

  nn::Dense embed_, unpack_, head_, output_;
  std::vector<Block> blocks_;
};

/// The network on a stream: each tick ends a patch of its own, which sees only earlier ones.
/// Reading the weights costs more than using them, so it runs two views of the stream at once.
class NetworkStream {
 public:
  static constexpr int kViews = 2;

  explicit NetworkStream(const Network& network);

  /// Takes a tick of each view. Returns each view's outputs for its last `kPatch` ticks.
  std::span<const NetworkOutput> push(const std::array<Features, kViews>& features);
  /// The inputs that those outputs belong to.
  std::span<const Features> inputs() const { return patches_; }
  void reset() { ticks_ = 0; }

 private:
  const Network* network_;
  Network::Scratch scratch_;
  std::vector<std::vector<float>> history_;  // A ring of shared channels for each block.
  std::array<Features, kViews * kPatch> patches_;
  std::array<NetworkOutput, kViews * kPatch> outputs_;
  std::size_t ticks_ = 0;
};

}  // namespace limbwise::lift
