// The options of limbwise/runtime/options.hpp, from Python's values and back.
#pragma once

#include "limbwise/runtime/options.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {

inline void assign(const std::string& name, py::handle value, bool& member, Flag) {
  py::detail::make_caster<bool> flag;
  if (!flag.load(value, false))
    throw InputError(name + " must be true or false, not " + std::string(py::repr(value)));
  member = flag;
}

template <class T>
void assign(const std::string& name, py::handle value, T& member, Range range) {
  constexpr bool kWhole = std::is_integral_v<T>;
  const py::object kind = py::module_::import("numbers").attr(kWhole ? "Integral" : "Real");
  py::detail::make_caster<double> number;
  if (PyBool_Check(value.ptr()) || !py::isinstance(value, kind) || !number.load(value, true) ||
      !range.holds(number)) {
    range.refuse(name, kWhole, py::repr(value));
  }
  member = value.cast<T>();
}

template <class T, std::size_t N>
void assign(const std::string& name, py::handle value, T& member,
            std::array<const char*, N> names) {
  std::string listed;
  for (std::size_t i = 0; i < N; ++i) {
    if (py::isinstance<py::str>(value) && value.equal(py::str(names[i])))
      return void(member = T(i));
    listed += names[i] + std::string(", ");
  }
  throw InputError(name + " must be one of " + listed + "not " + std::string(py::repr(value)));
}

/// The defaults, but for those of its fields that are in `values`. Other keys are Python's own.
template <class Options>
Options options_from(const py::dict& values) {
  Options options{};
  Options::fields(options, [&](const char* name, auto& member, auto allowed) {
    if (values.contains(name)) assign(name, values[name], member, allowed);
  });
  return options;
}

/// What a dataclass takes its defaults from, and is checked by.
struct OptionTable {
  py::dict defaults;
  void (*check)(const py::dict& values);
};

template <class Options>
OptionTable option_table() {
  OptionTable table{{}, [](const py::dict& values) { options_from<Options>(values); }};
  const Options options{};
  Options::fields(options, [&]<class T>(const char* name, const T& value, auto allowed) {
    if constexpr (std::is_enum_v<T>) table.defaults[name] = allowed[static_cast<int>(value)];
    if constexpr (!std::is_enum_v<T>) table.defaults[name] = value;
  });
  return table;
}

}  // namespace limbwise::bindings
