#include <pybind11/pybind11.h>

namespace limbwise::bindings {

namespace py = pybind11;

void bind_runtime(py::module_& module);
void bind_body(py::module_& module);
void bind_curves(py::module_& core);
void bind_gesture(py::module_& module);
void bind_lift(py::module_& module);
void bind_lift_parts(py::module_& module);
void bind_live(py::module_& module);
void bind_search(py::module_& module);
void bind_fuzzy(py::module_& module);
void bind_posture(py::module_& core);
void bind_formats(py::module_& core);
void bind_face(py::module_& core);
void bind_regions(py::module_& core);
void bind_segment(py::module_& core);
void bind_exports(py::module_& core);
void bind_tracking(py::module_& core);
void seal_classes(py::handle module);

}  // namespace limbwise::bindings

PYBIND11_MODULE(_core, module) {
  using namespace limbwise::bindings;
  module.doc() = "The compiled core. Its names are private; use those of `limbwise`.";
  bind_runtime(module);
  bind_body(module);
  bind_curves(module);
  bind_gesture(module);
  bind_lift(module);
  bind_lift_parts(module);
  bind_live(module);
  bind_search(module);
  bind_fuzzy(module);
  bind_posture(module);
  bind_formats(module);
  bind_face(module);
  bind_regions(module);
  bind_segment(module);
  bind_exports(module);
  bind_tracking(module);
  seal_classes(module);
}
