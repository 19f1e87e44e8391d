#include <pybind11/pybind11.h>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::bindings {

namespace py = pybind11;

using Binder = void(py::module_ submodule);
Binder bind_support, bind_body, bind_formats, bind_fuzzy, bind_segmentation, bind_faces,
    bind_capture, bind_search, bind_gestures, bind_postures, bind_measures;
void seal_classes(py::handle module);

}  // namespace limbwise::bindings

PYBIND11_MODULE(_core, module) {
  using namespace limbwise::bindings;
  module.doc() = "The compiled core. Its names are private; use those of `limbwise`.";
  auto error = py::register_exception<limbwise::InputError>(module, "InputError", PyExc_ValueError);
  error.attr("__module__") = "limbwise";
  error.doc() = "Bad input. The message names the cause.";
  bind_support(module.def_submodule("support"));
  bind_body(module.def_submodule("body"));
  bind_formats(module.def_submodule("formats"));
  bind_fuzzy(module.def_submodule("fuzzy"));
  bind_segmentation(module.def_submodule("segmentation"));
  bind_faces(module.def_submodule("faces"));
  bind_capture(module.def_submodule("capture"));
  bind_search(module.def_submodule("search"));
  bind_gestures(module.def_submodule("gestures"));
  bind_postures(module.def_submodule("postures"));
  bind_measures(module.def_submodule("measures"));
  seal_classes(module);
}
