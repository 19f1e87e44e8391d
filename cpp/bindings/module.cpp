#include "arrays.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace limbwise::bindings;
  module.doc() = "The compiled core. Its names are private; use those of `limbwise`.";
  bind_runtime(module);
  bind_body(module);
  bind_gesture(module);
  bind_lift(module);
  bind_lift_parts(module);
  bind_live(module);
  bind_search(module);
  bind_fuzzy(module);
  bind_formats(module);
  bind_face(module);
  bind_regions(module);
  bind_segment(module);
  seal_classes(module);
}
