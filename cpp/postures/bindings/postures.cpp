#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/body/flight.hpp"
#include "limbwise/posture/form.hpp"
#include "limbwise/posture/reach.hpp"
#include "limbwise/posture/scores.hpp"

namespace limbwise::posture {

using namespace bindings;

namespace {

using fuzzy::Network;
using fuzzy::Table;
using Numbers = Array<double>;
using Names = std::vector<std::string>;
using Degrees = std::vector<double>;

}  // namespace

void bind_postures(py::module_ module) {
  py::dict units;
  for (const auto& [name, unit] : kFeatures) units[py::cast(name)] = unit;
  module.attr("FEATURES") = units;
  module.attr("POSTURES") = kNames;
  module.def("features", [](const Numbers& times, const Numbers& positions) {
    return with_motion(times, positions, features);
  });
  module.def("scores", [](const Network& model, const Numbers& times, const Numbers& positions) {
    return with_motion(times, positions, [&](auto&... all) { return scores(model, all...); });
  });
  module.attr("GRAVITY") = body::kGravity;
  module.def("flights", [](const Numbers& times, const Numbers& positions) {
    return to_array<double>(with_motion(times, positions, body::find_flights), {2});
  });
  module.def("smoothed", [](const Table& table, const Numbers& times) {
    const auto seconds = timestamps(times);
    return without_gil([&] { return smoothed(table, seconds); });
  });

  module.def("swing_ranges", [](const Table& angles, Eigen::Index lead, double usual) {
    return without_gil([&] { return swing_ranges(angles, lead, usual); });
  });
  module.def("named_angles", [](const Numbers& positions, const Names& names, bool mirrored) {
    const auto poses = poses_of(positions);
    return without_gil([&] { return named_angles(poses, names, mirrored); });
  });
  module.def("check_form",
             [](const Network& network, const Names& angles, const Degrees& tolerances,
                const Degrees& ranges) { FormModel{network, angles, tolerances, ranges}.check(); });
  module.def("score_form",
             [](const Network& network, const Names& angles, const Degrees& tolerances,
                const Degrees& ranges, const Numbers& positions) {
               const FormModel model{network, angles, tolerances, ranges};
               const auto poses = poses_of(positions);
               FormScore found = without_gil([&] { return model.score(poses); });
               return py::make_tuple(found.score, found.posture, found.reach,
                                     to_array<double>(std::move(found.frames)), found.costs,
                                     found.unseen, found.mirrored);
             });
}

}  // namespace limbwise::posture
