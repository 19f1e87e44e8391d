#include <pybind11/pybind11.h>

#include "limbwise/runtime/errors.hpp"

namespace limbwise {

// Each binder lies in the namespace that it binds, so that all of them can be compiled together.
using Binder = void(pybind11::module_ submodule);
// clang-format off
namespace bindings { void seal_classes(pybind11::handle module); Binder bind_support; }
namespace body { Binder bind_body; }
namespace comparing { Binder bind_comparing; }
namespace detection { Binder bind_detection; }
namespace face { Binder bind_faces; }
namespace formats { Binder bind_formats; }
namespace fuzzy { Binder bind_fuzzy; }
namespace gesture { Binder bind_gestures; }
namespace lift { Binder bind_capture; }
namespace measures { Binder bind_counting; }
namespace mobility { Binder bind_angles, bind_gait; }
namespace posture { Binder bind_postures; }
namespace search { Binder bind_search; }
namespace segment { Binder bind_segmentation; }
namespace tracking { Binder bind_tracking; }
// clang-format on

}  // namespace limbwise

PYBIND11_MODULE(_core, module) {
  using namespace limbwise;
  module.doc() = "The compiled core. Its names are private; use those of `limbwise`.";
  auto error = pybind11::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  error.attr("__module__") = "limbwise";
  error.doc() = "Bad input. The message names the cause.";
  const auto bind = [&](const char* name, auto... binders) {
    const auto submodule = module.def_submodule(name);
    (binders(submodule), ...);
  };
  bind("support", bindings::bind_support);
  bind("body", body::bind_body);
  bind("formats", formats::bind_formats);
  bind("fuzzy", fuzzy::bind_fuzzy);
  bind("segmentation", segment::bind_segmentation);
  bind("faces", face::bind_faces);
  bind("capture", lift::bind_capture, tracking::bind_tracking, detection::bind_detection);
  bind("search", search::bind_search);
  bind("gestures", gesture::bind_gestures);
  bind("postures", posture::bind_postures);
  bind("measures", comparing::bind_comparing, measures::bind_counting, mobility::bind_gait,
       mobility::bind_angles);
  bindings::seal_classes(module);
}
