#include "limbwise/runtime/threads.hpp"
#include "limbwise/runtime/vector_level.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {

void bind_runtime(py::module_& module) {
  auto error = py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  error.attr("__module__") = "limbwise";
  error.doc() = "Bad input. The message names the cause.";
  module.def("set_threads", runtime::set_threads, "count"_a);
  module.def("threads", runtime::threads);
  module.def("set_vector_level", runtime::set_vector_level, "name"_a);
  module.def("vector_levels", runtime::vector_levels);

  watch_process();
  py::class_<Turn>(module, "Turn")
      .def(py::init())
      .def("__enter__",
           [](Turn& turn) {
             if (!turn.try_lock()) without_gil([&] { turn.lock(); });
           })
      .def("__exit__", [](Turn& turn, const py::args&) { turn.unlock(); })
      .def("__reduce__", [](const Turn&) { return remade_from<Turn>(); });
}

}  // namespace limbwise::bindings
