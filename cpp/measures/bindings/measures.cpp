#include <pybind11/pybind11.h>

namespace limbwise::bindings {

namespace py = pybind11;

void bind_angles(py::module_& module);
void bind_comparing(py::module_& module);
void bind_counting(py::module_& module);
void bind_gait(py::module_& module);

void bind_measures(py::module_ module) {
  bind_comparing(module);
  bind_counting(module);
  bind_gait(module);
  bind_angles(module);
}

}  // namespace limbwise::bindings
