#include "limbwise/lift/network.hpp"

#include <algorithm>
#include <cstddef>

#include "limbwise/nn/weight_reader.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

constexpr int kOutputs = offsetof(NetworkOutput, padding) / sizeof(float);
constexpr int kOutputStride = sizeof(NetworkOutput) / sizeof(float);
static_assert(kOutputStride % nn::Dense::kGroup == 0);

constexpr int kHeadBand = 24;  // Patches whose ticks go through the head together, in cache.

nn::Dense whole_groups(nn::Dense layer, int parts) {
  require(layer.outputs() % (parts * nn::Dense::kGroup) == 0,
          "the weight file has a layer of an unsupported width");
  return layer;
}

}  // namespace

Network::Network(std::string_view weights) {
  nn::WeightReader reader(weights, "LWLIFTER", 2);
  blocks_.resize(reader.integer(1, 64));
  for (auto& block : blocks_) block.dilation = reader.integer(1, 64);
  embed_ = whole_groups(reader.dense(kPatch * kFeatures), 1);
  for (auto& block : blocks_) {
    block.expand = whole_groups(reader.dense(2 * width()), 2);
    block.reduce = reader.dense(block.expand.outputs() / 2);
    require(block.reduce.outputs() == width(), "the weight file's layers do not fit together");
  }
  unpack_ = whole_groups(reader.dense(width()), kPatch);
  head_ = whole_groups(reader.dense(unpack_.outputs() / kPatch + kFeatures), 2);
  output_ = reader.dense(head_.inputs() + head_.outputs() / 2);
  require(output_.outputs() == kOutputs, "the weight file's layers do not fit together");
  reader.expect_end();
}

int Network::reach() const {
  int patches = 0;
  for (const auto& block : blocks_) patches += block.dilation;
  return patches * kPatch;
}

Network::Scratch::Scratch(const Network& network, int patches) {
  std::size_t widest = network.unpack_.outputs();
  for (const auto& block : network.blocks_) {
    widest = std::max<std::size_t>(widest, block.expand.outputs());
  }
  state.resize(std::size_t(patches) * network.width());
  mixed.resize(2 * state.size());
  expanded.resize(patches * widest);
  gated.resize(patches * widest / 2);
  detail.resize(kHeadBand * kPatch * network.output_.inputs());
  head.resize(kHeadBand * kPatch * network.head_.outputs());
}

void Network::run_layers(const Features* features, int patches, const Neighbours& neighbours,
                         Scratch& scratch, NetworkOutput* outputs) const {
  const nn::Rows<float> state{scratch.state.data(), width()};
  const nn::Rows<float> mixed{scratch.mixed.data(), 2 * width()};
  const auto columns = [](nn::Rows<float> rows, int first) {
    return nn::Rows<float>{rows.data + first, rows.stride};
  };
  embed_.apply({features->data(), kPatch * kFeatures}, patches, state);
  for (int b = 0; b < std::ssize(blocks_); ++b) {
    const Block& block = blocks_[b];
    const nn::Rows<float> expanded{scratch.expanded.data(), block.expand.outputs()};
    const nn::Rows<float> gated{scratch.gated.data(), block.reduce.inputs()};
    nn::rms_norm(state, patches, width(), mixed);
    neighbours(b, columns(mixed, b % 2 * shared_width()), columns(mixed, width()),
               columns(mixed, width() + shared_width()));
    block.expand.apply(mixed, patches, expanded);
    nn::swiglu(expanded, patches, gated.stride, gated);
    block.reduce.add(gated, patches, state);
  }

  const nn::Rows<float> unpacked{scratch.expanded.data(), unpack_.outputs() / kPatch};
  const nn::Rows<float> detail{scratch.detail.data(), output_.inputs()};
  const nn::Rows<float> head{scratch.head.data(), head_.outputs()};
  nn::rms_norm(state, patches, width(), mixed);
  unpack_.apply(mixed, patches, {unpacked.data, unpack_.outputs()});
  for (int first = 0; first < patches * kPatch; first += kHeadBand * kPatch) {
    const int ticks = std::min(kHeadBand * kPatch, patches * kPatch - first);
    for (int t = 0; t < ticks; ++t) {
      std::ranges::copy(features[first + t],
                        std::copy_n(unpacked[first + t], unpacked.stride, detail[t]));
    }
    head_.apply(detail, ticks, head);
    nn::swiglu(head, ticks, head.stride / 2, columns(detail, head_.inputs()));
    output_.apply(detail, ticks, {reinterpret_cast<float*>(outputs + first), kOutputStride});
  }
}

void Network::run(std::span<const Features> features, std::span<NetworkOutput> outputs) const {
  require(!features.empty() && features.size() % kPatch == 0 && outputs.size() == features.size(),
          "the network takes whole patches of four ticks");
  const int patches = static_cast<int>(features.size() / kPatch);
  const auto neighbours = [&](int block, nn::Rows<const float> shared, nn::Rows<float> earlier,
                              nn::Rows<float> later) {
    const auto copy = [&](int from, float* to) {
      if (from >= 0 && from < patches) {
        std::copy_n(shared[from], shared_width(), to);
      } else {
        std::fill_n(to, shared_width(), 0.f);
      }
    };
    for (int p = 0; p < patches; ++p) {
      copy(p - blocks_[block].dilation, earlier[p]);
      copy(p + blocks_[block].dilation, later[p]);
    }
  };
  Scratch scratch(*this, patches);
  run_layers(features.data(), patches, neighbours, scratch, outputs.data());
}

NetworkStream::NetworkStream(const Network& network)
    : network_(&network), scratch_(network, kViews) {
  for (const auto& block : network.blocks_) {
    history_.emplace_back(block.dilation * kPatch * kViews * network.shared_width());
  }
}

std::span<const NetworkOutput> NetworkStream::push(const std::array<Features, kViews>& features) {
  for (int view = 0; view < kViews; ++view) {
    const auto patch = std::span(patches_).subspan(view * kPatch, kPatch);
    if (ticks_ == 0) std::ranges::fill(patch, features[view]);
    *std::shift_left(patch.begin(), patch.end(), 1) = features[view];
  }
  if (ticks_ == 0) {
    for (auto& ring : history_) std::ranges::fill(ring, 0.f);
  }
  const auto neighbours = [this](int block, nn::Rows<const float> shared, nn::Rows<float> earlier,
                                 nn::Rows<float> later) {
    const int count = network_->shared_width();
    float* slot = history_[block].data() + ticks_ * kViews * count % history_[block].size();
    for (int view = 0; view < kViews; ++view, slot += count) {
      std::copy_n(slot, count, earlier[view]);
      std::copy_n(shared[view], count, slot);
      std::fill_n(later[view], count, 0.f);
    }
  };
  network_->run_layers(patches_.data(), kViews, neighbours, scratch_, outputs_.data());
  ++ticks_;
  return outputs_;
}

}  // namespace limbwise::lift
