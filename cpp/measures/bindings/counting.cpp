#include <pybind11/pybind11.h>

namespace limbwise::bindings {

void bind_counting(pybind11::module_&) {}

}  // namespace limbwise::bindings
