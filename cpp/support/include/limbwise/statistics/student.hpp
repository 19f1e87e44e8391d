// Student's t distribution.
#pragma once

namespace limbwise::statistics {

/// The value that `share` of it lies under, for a share from 0.5 and any freedom from 1.
double student_quantile(double share, double freedom);

}  // namespace limbwise::statistics
