// The motions and models that the Python package writes. Each function throws `InputError` for a
// file that is damaged or of another kind.
#pragma once

#include "limbwise/measures/catalogue.hpp"
#include "limbwise/posture/form.hpp"
#include "limbwise/storage/archive.hpp"

namespace limbwise::storage {

struct Motion {
  std::vector<double> times;
  std::vector<body::Pose> poses;  ///< NaN for the joints that the file lacks.
};

Motion motion(const Archive& archive);

/// The posture model, or the network of a saved estimator.
fuzzy::Network fuzzy_network(const Archive& archive);

posture::FormModel form_model(const Archive& archive);

/// The built-in exercises. `stated` is the name of the one that is done, if that is known.
measures::Catalogue catalogue(const Archive& archive, std::string_view stated = {});

}  // namespace limbwise::storage
