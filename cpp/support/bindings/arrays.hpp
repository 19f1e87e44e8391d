// NumPy arrays as the core's spans, and back.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>
#include <string>
#include <vector>

#include "limbwise/runtime/errors.hpp"
#include "support/bindings/calls.hpp"

namespace limbwise::bindings {

namespace py = pybind11;
using namespace py::literals;

/// An input array. One that is C-contiguous, aligned and of type T already is not copied.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast |
                                 py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

using Shape = std::vector<py::ssize_t>;
inline constexpr py::ssize_t kAny = -1;

inline std::string shape_text(const Shape& shape) {
  std::string text;
  for (auto n : shape) text += (text.empty() ? "" : ", ") + (n == kAny ? "n" : std::to_string(n));
  return "(" + text + ")";
}

/// The array's memory as rows of type Row, once its shape is checked.
template <class Row, class T>
std::span<const Row> rows(const Array<T>& array, const char* name, const Shape& expected) {
  const Shape actual(array.shape(), array.shape() + array.ndim());
  bool fits = actual.size() == expected.size();
  for (size_t i = 0; fits && i < actual.size(); ++i) {
    fits = expected[i] == kAny || expected[i] == actual[i];
  }
  if (!fits) {
    throw InputError(std::string(name) + " has shape " + shape_text(actual) + ", expected " +
                     shape_text(expected));
  }
  if (reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Row) != 0 && array.size() > 0) {
    throw InputError(std::string(name) + " is not aligned in memory");
  }
  return {reinterpret_cast<const Row*>(array.data()), array.size() * sizeof(T) / sizeof(Row)};
}

/// For values that are checked and then trusted, such as times and indices. Without the GIL,
/// another thread could change the array itself in between.
template <class Row, class T>
std::vector<Row> copied_rows(const Array<T>& array, const char* name, const Shape& expected) {
  const auto given = rows<Row>(array, name, expected);
  return {given.begin(), given.end()};
}

inline std::vector<double> timestamps(const Array<double>& times) {
  return copied_rows<double>(times, "times", {kAny});
}

/// Hands a vector's memory to NumPy, as an array of shape (rows, *row_shape).
template <class T, class Row>
py::array_t<T> to_array(std::vector<Row>&& values, Shape row_shape = {}) {
  auto* owned = new std::vector<Row>(std::move(values));
  py::capsule owner(owned, [](void* vector) { delete static_cast<std::vector<Row>*>(vector); });
  row_shape.insert(row_shape.begin(), static_cast<py::ssize_t>(owned->size()));
  return py::array_t<T>(row_shape, reinterpret_cast<const T*>(owned->data()), owner);
}

/// What `__reduce__` returns for an object that its class makes again from these arguments.
template <class Class, class... Arguments>
py::tuple remade_from(Arguments&&... arguments) {
  return py::make_tuple(py::type::of<Class>(),
                        py::make_tuple(std::forward<Arguments>(arguments)...));
}

}  // namespace limbwise::bindings
