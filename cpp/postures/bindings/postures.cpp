#include "body/bindings/poses.hpp"
#include "limbwise/posture/form.hpp"
#include "limbwise/posture/reach.hpp"
#include "limbwise/posture/scores.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace posture;
using fuzzy::Network;
using fuzzy::Table;
using Numbers = Array<double>;
using Names = std::vector<std::string>;
using Degrees = std::vector<double>;

Table table_of(const Numbers& array, const char* name) {
  const double* values = rows<double>(array, name, {kAny, kAny}).data();
  return Table::Map(values, array.shape(0), array.shape(1));
}

template <class Call>
py::array_t<double> table_from(Call call) {
  const Table table = without_gil(call);
  return py::array_t<double>(Shape{table.rows(), table.cols()}, table.data());
}

void bind_timeline(py::module_& module) {
  py::dict units;
  for (const auto& [name, unit] : kFeatures) units[py::cast(name)] = unit;
  module.attr("FEATURES") = units;
  module.attr("POSTURES") = kNames;
  module.def("features", [](const Numbers& times, const Numbers& positions) {
    const auto seconds = timestamps(times);
    const auto poses = poses_of(positions);
    return table_from([&] { return features(seconds, poses); });
  });
  module.def("scores", [](const Network& model, const Numbers& times, const Numbers& positions) {
    const auto seconds = timestamps(times);
    const auto poses = poses_of(positions);
    return table_from([&] { return scores(model, seconds, poses); });
  });
  module.def("smoothed", [](const Numbers& values, const Numbers& times) {
    const auto seconds = timestamps(times);
    const Table table = table_of(values, "scores");
    return table_from([&] { return smoothed(table, seconds); });
  });
}

void bind_form(py::module_& module) {
  module.def("swing_ranges", [](const Numbers& angles, Eigen::Index lead, double usual) {
    const Table table = table_of(angles, "angles");
    return table_from([&] { return swing_ranges(table, lead, usual); });
  });
  module.def("named_angles", [](const Numbers& positions, const Names& names, bool mirrored) {
    const auto poses = poses_of(positions);
    return table_from([&] { return named_angles(poses, names, mirrored); });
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

}  // namespace

void bind_posture(py::module_& core) {
  py::module_ module = core.def_submodule("posture");
  bind_timeline(module);
  bind_form(module);
}

}  // namespace limbwise::bindings
