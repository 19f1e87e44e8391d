// Reading the joint model's outputs. It is too quick to be worth releasing the GIL.
#include <pybind11/eigen.h>

#include "limbwise/detection/blazepose.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::detection {

using namespace bindings;

void bind_detection(py::module_ module) {
  using Singles = Array<float>;
  module.def("read_pose", [](const Array<std::uint8_t>& crop, const Eigen::Matrix3d& window,
                             const Singles& points, const Singles& presence,
                             const Singles& heatmaps, const Singles& world,
                             const Eigen::Matrix2d& content) {
    Reading reading =
        read_pose({rows<std::uint8_t>(crop, "crop", {kCropSide, kCropSide, 3}),
                   Eigen::Affine2d(window), rows<float>(points, "points", {5 * kModelPoints}),
                   rows<float>(heatmaps, "heatmaps", {kHeatmapSide, kHeatmapSide, kModelPoints}),
                   rows<float>(world, "world", {3 * kModelPoints}),
                   rows<float>(presence, "presence", {1})[0]},
                  {content.row(0).transpose(), content.row(1).transpose()});
    return py::make_tuple(reading.presence, reading.fit, std::move(reading.detection),
                          py::array(2, reading.centre.data()), py::array(2, reading.top.data()));
  });
  module.def("appearance_of", [](const Array<std::uint8_t>& crop, const Array<double>& points) {
    return to_array<double>(
        appearance_of(rows<std::uint8_t>(crop, "crop", {kCropSide, kCropSide, 3}),
                      rows<tracking::Point>(points, "points", {kLandmarks, 3}).first<kLandmarks>()),
        {3});
  });
}

}  // namespace limbwise::detection
