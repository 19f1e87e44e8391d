#include "limbwise/regions/cut.hpp"
#include "limbwise/regions/image.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace regions;

constexpr py::ssize_t kMoments = sizeof(Region) / sizeof(double);

/// Labels, then regions as rows of moments and borders as rows of bytes.
py::tuple to_arrays(Partition&& partition) {
  return py::make_tuple(
      to_array<Label>(std::move(partition.labels)),
      to_array<double>(std::move(partition.graph.regions), {kMoments}),
      to_array<std::uint8_t>(std::move(partition.graph.borders), {sizeof(Border)}));
}

}  // namespace

void bind_regions(py::module_& core) {
  py::module_ module = core.def_submodule("regions");
  module.attr("MOST_CHANNELS") = kMostChannels;
  module.attr("MOST_PIXELS") = kMostPixels;

  module.def(
      "divide",
      [](const Array<float>& values, const std::optional<Array<std::uint8_t>>& valid, int spacing,
         double tolerance, double small_area, bool merged) {
        Image image;
        image.values = rows<float>(values, "image", {kAny, kAny, kAny});
        image.height = values.shape(0), image.width = values.shape(1);
        image.channels = values.shape(2);
        std::vector<std::uint8_t> present;
        if (valid)
          present = copied_rows<std::uint8_t>(*valid, "valid", {image.height, image.width});
        image.valid = present;
        const ImageOptions options{spacing, {tolerance, small_area}};
        return to_arrays(
            without_gil([&] { return (merged ? segment_image : oversegment)(image, options); }));
      },
      "values"_a, "valid"_a, "spacing"_a, "tolerance"_a, "small_area"_a, "merged"_a);

  module.def(
      "merge",
      [](const Array<double>& moment_array, const Array<std::uint8_t>& border_array,
         double tolerance, double small_area) {
        const auto moments = rows<Region>(moment_array, "moments", {kAny, kMoments});
        const auto borders = rows<Border>(border_array, "borders", {kAny, sizeof(Border)});
        return to_arrays(without_gil([&] {
          return merge({{moments.begin(), moments.end()}, {borders.begin(), borders.end()}},
                       {tolerance, small_area});
        }));
      },
      "moments"_a, "borders"_a, "tolerance"_a, "small_area"_a);

  module.def(
      "most_probable",
      [](const Array<double>& odds_array, const Array<std::uint8_t>& bond_array) {
        const auto log_odds = rows<double>(odds_array, "log_odds", {kAny});
        const auto bonds = copied_rows<Bond>(bond_array, "bonds", {kAny, sizeof(Bond)});
        return to_array<bool>(without_gil([&] { return most_probable(log_odds, bonds); }));
      },
      "log_odds"_a, "bonds"_a);
}

}  // namespace limbwise::bindings
