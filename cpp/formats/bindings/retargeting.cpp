#include "limbwise/formats/retargeting.hpp"

#include <map>
#include <tuple>

#include "support/bindings/arrays.hpp"

namespace limbwise::formats {

using namespace bindings;

namespace {

using Eigen::Vector3d;
using Triple = std::array<double, 3>;
using Transform = std::tuple<Triple, std::array<double, 4>, Triple>;
using Limbs = std::array<std::array<int, kLimbBones>, 2>;
using BoneRows = std::map<std::string, std::tuple<Triple, Array<double>, Array<float>>>;

Retargeter retargeter_of(const std::vector<std::string>& names, const std::vector<int>& parents,
                         const std::vector<Transform>& transforms, int hips, std::vector<int> spine,
                         std::vector<int> neck, int head, const Limbs& arms, const Limbs& legs,
                         std::vector<int> loose) {
  std::vector<SceneNode> nodes;
  require(parents.size() == names.size() && transforms.size() == names.size(),
          "each node needs a name, a parent and a transform");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& [translation, rotation, scale] = transforms[i];
    nodes.push_back({names[i], parents[i], Vector3d(translation.data()),
                     Eigen::Quaterniond(rotation.data()).normalized(), Vector3d(scale.data())});
  }
  return {nodes, {hips, std::move(spine), std::move(neck), head, arms, legs, std::move(loose)}};
}

py::list keys_of(const Retargeter& retargeter, const Array<double>& times, const BoneRows& bones,
                 const Array<bool>& contacts) {
  SourceSkeleton source;
  for (int bone = 0; bone < kBones; ++bone) {
    const auto found = bones.find(std::string(kBoneDefinitions[bone].name));
    if (found == bones.end()) continue;
    const auto& [offset, shifts, turns] = found->second;
    source[bone] = {Vector3d(offset.data()), rows<Vector3d>(shifts, "shifts", {kAny, 3}),
                    rows<Quaternion>(turns, "turns", {kAny, 4})};
  }
  const auto seconds = timestamps(times);
  const auto planted = copied_rows<FootContacts>(contacts, "contacts", {kAny, 4});
  py::list nodes;
  for (NodeKeys& keys : without_gil([&] { return retargeter.keys(seconds, source, planted); })) {
    nodes.append(py::make_tuple(keys.node, to_array<float>(std::move(keys.translations), {3}),
                                to_array<float>(std::move(keys.rotations), {4})));
  }
  return nodes;
}

}  // namespace

void bind_retargeting(py::module_& module) {
  py::class_<Retargeter>(module, "Retargeter", py::is_final())
      .def(py::init(&retargeter_of), "names"_a, "parents"_a, "transforms"_a, py::kw_only(),
           "hips"_a, "spine"_a, "neck"_a, "head"_a, "arms"_a, "legs"_a, "loose"_a)
      .def_property_readonly("bone_count", [](const Retargeter& self) { return self.bone_count(); })
      .def("keys", &keys_of);
}

}  // namespace limbwise::formats
