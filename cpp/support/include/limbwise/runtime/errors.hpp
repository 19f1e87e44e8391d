#pragma once

#include <stdexcept>
#include <string>

namespace limbwise {

/// Bad input. The message names the cause and suits an end user.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw InputError(otherwise);
}

}  // namespace limbwise
