// Closes the ways in which Python could reach an object that no constructor has made.
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

void seal(const py::handle type, py::detail::type_info& bound) {
  // pybind11 asks for this memory when it meets an object that has had `__new__` but no `__init__`.
  bound.operator_new = [](std::size_t) -> void* {
    throw py::type_error("the object was never initialised");
  };
  // The default aborts under the two oldest protocols.
  const py::object by_default = py::module_::import("builtins").attr("object").attr("__reduce__");
  if (by_default.is(py::object(type.attr("__reduce__")))) {
    const auto refuse = [](const py::handle self) {
      throw py::type_error(std::string("cannot pickle ") + Py_TYPE(self.ptr())->tp_name);
    };
    type.attr("__reduce__") = py::cpp_function(refuse, py::is_method(type));
  }
  // No object can then be given another `__class__`.
  bound.type->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
}

}  // namespace

void seal_classes(const py::handle module) {
  for (const auto& [name, value] : py::dict(module.attr("__dict__"))) {
    if (PyModule_Check(value.ptr())) seal_classes(value);
    if (!PyType_Check(value.ptr())) continue;
    auto* const type = reinterpret_cast<PyTypeObject*>(value.ptr());
    if (auto* const bound = py::detail::get_type_info(type)) seal(value, *bound);
  }
}

}  // namespace limbwise::bindings
