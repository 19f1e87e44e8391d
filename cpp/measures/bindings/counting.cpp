#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/measures/counter.hpp"

namespace limbwise::measures {

using namespace bindings;

namespace {

using body::kJoints;

/// Each row of `flags` says whether an exercise is one-way, and whether it is the user's own.
Catalogue catalogue_of(const std::vector<std::string>& names, const std::vector<std::string>& leads,
                       const Array<bool>& flags, const Array<int>& owners, const Array<bool>& held,
                       const Array<float>& means, const Array<float>& variances,
                       const Array<float>& factors, int stated) {
  require(names.size() == leads.size(), "each exercise needs a name and a leading angle");
  std::vector<Exercise> exercises;
  const auto facts = rows<std::array<bool, 2>>(flags, "flags", {std::ssize(leads), 2});
  for (std::size_t i = 0; i < leads.size(); ++i)
    exercises.push_back({names[i], leads[i], facts[i][0], facts[i][1]});
  const auto exercise = rows<int>(owners, "owners", {kAny});
  const py::ssize_t count = exercise.size();
  const auto is_held = rows<bool>(held, "held", {count});
  const auto mean = rows<Traits>(means, "means", {count, kTraits});
  const auto variance = rows<Traits>(variances, "variances", {count, kTraits});
  const auto factor =
      rows<decltype(Prototype::factors)>(factors, "factors", {count, kFactors, kTraits});
  std::vector<Prototype> prototypes;
  for (py::ssize_t i = 0; i < count; ++i)
    prototypes.push_back({exercise[i], is_held[i], mean[i], variance[i], factor[i]});
  return {std::move(exercises), std::move(prototypes), stated};
}

/// It keeps its own catalogue, so that nothing else need outlive it.
struct LiveCounter {
  explicit LiveCounter(const Catalogue& given) : catalogue(given) {}
  const Catalogue catalogue;
  Counter counter{catalogue};
};

}  // namespace

void bind_counting(py::module_ module) {
  module.attr("FEATURES") = int(kFeatureCount), module.attr("FACTORS") = kFactors;
  module.attr("UNNAMED") = kUnnamed, module.attr("GAIT") = kGait;
  module.attr("SIDE_FEATURES") = int(kSideFeatures);
  // Each part's first column. Those before the vertical are the left side's.
  module.attr("FEATURE_COLUMNS") =
      py::dict("upper arm"_a = int(kUpperArm), "forearm"_a = int(kForearm), "thigh"_a = int(kThigh),
               "shank"_a = int(kShank), "toes"_a = int(kToesUp), "vertical"_a = int(kVertical));
  py::class_<Catalogue>(module, "Catalogue").def(py::init(&catalogue_of));
  module.def("pose_features", [](const Array<double>& positions, const Array<bool>& seen) {
    const auto poses = poses_of(positions);
    const auto flags = rows<Seen>(seen, "seen", {std::ssize(poses), kJoints});
    std::vector<PoseFeatures> found;
    for (std::size_t t = 0; t < poses.size(); ++t)
      found.push_back(features_of(poses[t], flags[t], leg_length(poses[t])));
    return to_array<float>(std::move(found), {2, kFeatureCount});
  });
  py::class_<LiveCounter>(module, "Counter")
      .def(py::init<const Catalogue&>())
      .def("push",
           [](LiveCounter& live, double time, const Array<double>& pose, const Array<bool>& seen) {
             live.counter.push(time, rows<body::Pose>(pose, "positions", {kJoints, 3})[0],
                               rows<Seen>(seen, "seen", {kJoints})[0]);
             const Tally tally = live.counter.tally();
             return std::tuple(tally.count, tally.exercise, tally.held);
           });
}

}  // namespace limbwise::measures
