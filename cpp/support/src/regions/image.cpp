#include "limbwise/regions/image.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"
#include "support/src/regions/gradient_kernel.hpp"

namespace limbwise::regions {
namespace {

/// Pieces end at the edge of a band of rows, so that bands are independent and stay in the cache.
constexpr int kBandRows = 64;
constexpr float kLargestValue = 1e12f;

void check(const Image& image, const ImageOptions& options) {
  check_fields(options);
  require(image.width > 0 && image.height > 0, "the image is empty");
  const std::size_t pixels = std::size_t(image.width) * image.height;
  require(pixels <= kMaxPixels, "the image has over 8192x8192 pixels");
  require(image.channels >= 1 && image.channels <= kMaxChannels, "an image has 1 to 4 channels");
  require(image.values.size() == pixels * image.channels, "the values do not fill the image");
  require(image.valid.empty() || image.valid.size() == pixels, "the mask does not fit the image");
}

template <int Channels>
void add_pixels(const float* values, const Label* labels, int count, Region* regions) {
  for (int x = 0; x < count; ++x, values += Channels) {
    if (labels[x] == kNoRegion) continue;
    Region pixel;
    pixel.add({values, Channels});
    regions[labels[x]].absorb(pixel);
  }
}

/// A border for each pair of pixels `a[x]` and `b[x]` that lie in different pieces.
void add_borders(const Label* a, const Label* b, const float* steps, int count,
                 std::vector<Border>& borders) {
  std::size_t size = borders.size();
  borders.resize(size + count);
  for (int x = 0; x < count; ++x) {
    borders[size] = {a[x], b[x], 1, steps[x]};
    size += (a[x] != b[x]) & (steps[x] != kBarrier);
  }
  borders.resize(size);
}

/// Some rows of an image, divided into pieces that are numbered from 0.
class Band {
 public:
  Band(const Image& image, int top, Label* labels)
      : image_(image),
        width_(image.width),
        stride_(width_ + 2),
        top_(top),
        rows_(std::min(kBandRows, image.height - top)),
        labels_(labels + std::size_t(top) * width_),
        everywhere_(image.valid.empty() ? width_ : 0, 1),
        across_(std::size_t(stride_) * rows_, kBarrier),
        down_(std::size_t(stride_) * (rows_ + 1), kBarrier) {}

  /// `above` gets the steps from the band's first row to the row before it.
  Graph divide(const ImageOptions& options, std::vector<float>& above) {
    for (int y = 0; y < rows_; ++y) {
      check_values(y);
      measure(y, 1, 0, &across_[index(y)]);
      if (y + 1 < rows_) measure(y, 0, 1, &down_[index(y + 1)]);
    }
    if (top_ > 0) above.resize(width_), measure(-1, 0, 1, above.data());
    Graph graph;
    graph.regions.resize(number(steepest_descent(options)));
    for (int y = 0; y < rows_; ++y) describe(y, graph);
    pool_borders(graph);
    return graph;
  }

 private:
  std::size_t index(int y) const { return std::size_t(y) * stride_ + 1; }
  const float* values(int y) const {
    return image_.values.data() + std::size_t(top_ + y) * width_ * image_.channels;
  }
  const std::uint8_t* valid(int y) const {
    return image_.valid.empty() ? everywhere_.data()
                                : &image_.valid[std::size_t(top_ + y) * width_];
  }
  GradientRows gradients(int y) const {
    return {&across_[index(y)], &down_[index(y)], &down_[index(y + 1)], width_};
  }

  void check_values(int y) const {
    const float* row = values(y);
    const auto invalid = [](float value) { return !(std::abs(value) <= kLargestValue); };
    int count = 0;
    for (int i = 0; i < width_ * image_.channels; ++i) count += invalid(row[i]);
    for (int i = 0; count > 0 && i < width_ * image_.channels; ++i) {
      require(!invalid(row[i]) || !valid(y)[i / image_.channels],
              "the image has values that are not finite, or over 1e12; mark them as not valid");
    }
  }

  void measure(int y, int right, int below, float* steps) const {
    LIMBWISE_DISPATCH(measure_steps)
    (values(y), values(y + below) + right * image_.channels, valid(y), valid(y + below) + right,
     width_ - right, image_.channels, steps);
  }

  /// Each pixel's parent.
  std::vector<Label> steepest_descent(const ImageOptions& options) const {
    const float tolerance = static_cast<float>(options.merge.tolerance);
    const auto bowl_at = [&](int place) {
      return tolerance * std::abs(place % options.spacing - options.spacing / 2);
    };
    std::vector<float> bowl(width_), heights(std::size_t(stride_) * (rows_ + 2));
    for (int x = 0; x < width_; ++x) bowl[x] = bowl_at(x);
    for (int y = 0; y < rows_; ++y) {
      LIMBWISE_DISPATCH(measure_heights)
      (gradients(y), bowl.data(), bowl_at(top_ + y), &heights[index(y + 1)]);
    }
    std::vector<Label> parents(std::size_t(width_) * rows_);
    for (int y = 0; y < rows_; ++y) {
      LIMBWISE_DISPATCH(choose_parents)
      (gradients(y), &heights[index(y + 1)], stride_, tolerance, y * width_, &parents[y * width_]);
    }
    return parents;
  }

  /// Labels each pixel by the root that it slides to, and returns the number of roots.
  Label number(std::vector<Label> parents) {
    const Label pixels = width_ * rows_;
    Label count = 0;
    for (int y = 0, i = 0; y < rows_; ++y) {
      const std::uint8_t* present = valid(y);
      for (int x = 0; x < width_; ++x, ++i) {
        labels_[i] = present[x] ? count : kNoRegion;
        count += (parents[i] == i) & (present[x] != 0);
      }
    }
    // One pass each way shortens nearly every path to a single step, without a branch.
    for (Label i = pixels - 1; i >= 0; --i) parents[i] = parents[parents[i]];
    for (Label i = 0; i < pixels; ++i) {
      Label root = parents[parents[parents[i]]];
      while (parents[root] != root) root = parents[root] = parents[parents[root]];
      parents[i] = root;
      labels_[i] = labels_[root];
    }
    return count;
  }

  void describe(int y, Graph& graph) const {
    const Label* row = labels_ + std::size_t(y) * width_;
    constexpr decltype(&add_pixels<1>) kByChannels[] = {add_pixels<1>, add_pixels<2>, add_pixels<3>,
                                                        add_pixels<4>};
    kByChannels[image_.channels - 1](values(y), row, width_, graph.regions.data());
    add_borders(row, row + 1, gradients(y).across, width_ - 1, graph.borders);
    if (y > 0) add_borders(row - width_, row, gradients(y).up, width_, graph.borders);
  }

  const Image& image_;
  const int width_, stride_, top_, rows_;
  Label* labels_;
  std::vector<std::uint8_t> everywhere_;
  std::vector<float> across_, down_;
};

}  // namespace

Partition oversegment(const Image& image, const ImageOptions& options) {
  check(image, options);
  const std::size_t width = image.width, bands = (image.height + kBandRows - 1) / kBandRows;
  Partition pieces{std::vector<Label>(width * image.height), {}};
  std::vector<Graph> graphs(bands);
  std::vector<std::vector<float>> seams(bands);
  runtime::parallel_for(bands, [&](std::size_t i) {
    graphs[i] = Band(image, i * kBandRows, pieces.labels.data()).divide(options, seams[i]);
  });
  auto& [regions, borders] = pieces.graph;
  for (std::size_t i = 0; i < bands; ++i) {
    runtime::checkpoint();
    const Label offset = static_cast<Label>(regions.size());
    const Graph graph = std::move(graphs[i]);
    regions.insert(regions.end(), graph.regions.begin(), graph.regions.end());
    for (const auto& [a, b, length, contrast] : graph.borders) {
      borders.push_back({a + offset, b + offset, length, contrast});
    }
    if (i == 0) continue;
    Label* first = &pieces.labels[i * kBandRows * width];
    const std::size_t count = std::min<int>(kBandRows, image.height - i * kBandRows) * width;
    for (std::size_t p = 0; p < count; ++p) first[p] += first[p] == kNoRegion ? 0 : offset;
    add_borders(first - width, first, seams[i].data(), image.width, borders);
  }
  if (bands > 1) pool_borders(pieces.graph);
  return pieces;
}

Partition segment_image(const Image& image, const ImageOptions& options) {
  Partition pieces = oversegment(image, options);
  Partition merged = merge(std::move(pieces.graph), options.merge);
  for (Label& label : pieces.labels) label = label == kNoRegion ? kNoRegion : merged.labels[label];
  return {std::move(pieces.labels), std::move(merged.graph)};
}

}  // namespace limbwise::regions
