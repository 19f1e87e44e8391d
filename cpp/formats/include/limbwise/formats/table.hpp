// The rows of a delimited text table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace limbwise::formats {

enum class CellKind : int { kSkipped, kNumber, kWord };

struct Table {
  /// (row, column that is not skipped). A word is its place in `words`; an empty cell is NaN.
  std::vector<double> values;
  std::vector<std::string> words;
  /// For each row, its line in the text, from 1, and how many cells it has.
  std::vector<int> lines, widths;
};

/// Reads what follows the first `skipped_lines`, but for empty rows and comments.
/// A space as `separator` stands for any run of blanks. Numbers have a decimal point or a decimal
/// comma, the same throughout.
Table read_table(std::string_view text, int skipped_lines, char separator,
                 const std::vector<CellKind>& kinds);

}  // namespace limbwise::formats
