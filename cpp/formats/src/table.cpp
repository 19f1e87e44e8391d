#include "limbwise/formats/table.hpp"

#include <cmath>
#include <unordered_map>

#include "formats/src/text.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

constexpr double kMissing = NAN;
constexpr std::string_view kTypesetMinus = "\xe2\x88\x92";

bool means_missing(std::string_view cell) {
  constexpr std::string_view kWords[] = {"",     "nan",  "-nan", "na", "n/a",
                                         "#n/a", "null", "none", "-",  "?"};
  return std::ranges::any_of(kWords, [&](auto word) { return is_word(cell, word); });
}

class Reader {
 public:
  Reader(std::string_view text, char separator, const std::vector<CellKind>& kinds)
      : text_(text),
        separator_(separator),
        kinds_(kinds),
        kept_(kinds.size() - std::ranges::count(kinds, CellKind::kSkipped)) {}

  Table table;

  void read_row(std::string_view row, int line) {
    if (separator_ == ' ') row = trimmed(row);
    const auto is_content = [&](char c) { return !is_blank(c) && c != separator_ && c != '"'; };
    const auto nonblank = std::ranges::find_if(row, is_content);
    if (nonblank == row.end() || is_comment(trimmed(row))) return;
    const std::size_t size = table.values.size();
    if (size > 16 * text_.size()) refuse(text_, row, "the rows are far shorter than the header");
    table.values.resize(size + kept_, kMissing);
    double* out = table.values.data() + size;
    std::size_t width = 0;
    at_ = row.data();
    end_ = at_ + row.size();
    for (bool more = true; more; ++width) {
      if (width >= kinds_.size()) {
        if (!take_cell().empty()) refuse(text_, row, "the row has more cells than the header");
      } else if (kinds_[width] == CellKind::kNumber) {
        *out++ = take_number();
      } else if (kinds_[width] == CellKind::kWord) {
        *out++ = code_of(take_cell());
      } else {
        take_cell();
      }
      more = at_ < end_;
      at_ += more;
    }
    table.lines.push_back(line);
    table.widths.push_back(static_cast<int>(width));
  }

 private:
  bool separates(char c) const { return separator_ == ' ' ? is_blank(c) : c == separator_; }

  /// A row that starts with a spreadsheet's error, such as #DIV/0!, is none.
  bool is_comment(std::string_view row) const {
    return row.starts_with("# ") || (row[0] == '#' && row.find(separator_) == row.npos);
  }

  /// The next cell without its padding and quotes. It stops at the separator.
  std::string_view take_cell() {
    while (at_ < end_ && is_blank(*at_) && (separator_ == ' ' || *at_ != separator_)) ++at_;
    const char* const first = at_;
    const bool has_quotes = at_ < end_ && *at_ == '"';
    for (bool inside = false; at_ < end_ && (inside || !separates(*at_)); ++at_) {
      inside ^= has_quotes && *at_ == '"';
    }
    const std::string_view cell = trimmed({first, at_});
    if (!has_quotes) return cell;
    if (cell.size() < 2 || cell.back() != '"') refuse(text_, cell, "a quote is not closed");
    return trimmed(cell.substr(1, cell.size() - 2));
  }

  double take_number() {
    const char* const first = at_;
    Number number = scan_number(at_, end_, separator_ != ',');
    if (number.end && (number.end == end_ || separates(*number.end))) {
      at_ = number.end;
    } else {
      const std::string_view cell = take_cell();
      const bool has_minus = cell.starts_with(kTypesetMinus);
      const char* const end = cell.data() + cell.size();
      number = scan_number(cell.data() + (has_minus ? kTypesetMinus.size() : 0), end);
      if (has_minus) number.value = -number.value;
      if (number.end != end) {
        if (means_missing(cell)) return kMissing;
        refuse(text_, cell, quoted(cell) + " is not a number");
      }
    }
    if (number.mark && number.mark != mark_) {
      if (mark_) {
        refuse(text_, {first, at_},
               quoted({first, at_}) + " has another decimal mark than the numbers before it");
      }
      mark_ = number.mark;
    }
    return number.value;
  }

  double code_of(std::string_view word) {
    if (word.empty()) return kMissing;
    const auto [entry, is_new] = codes_.try_emplace(word, table.words.size());
    if (is_new) table.words.emplace_back(word);
    return entry->second;
  }

  std::string_view text_;
  char separator_, mark_ = 0;
  const std::vector<CellKind>& kinds_;
  std::size_t kept_;
  std::unordered_map<std::string_view, int> codes_;
  const char *at_ = nullptr, *end_ = nullptr;
};

}  // namespace

Table read_table(std::string_view text, int skipped_lines, char separator,
                 const std::vector<CellKind>& kinds) {
  Reader reader(text, separator, kinds);
  const char line_end = line_end_of(text);
  std::string_view rest = text;
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (int line = 1; !rest.empty(); ++line) {
    const std::string_view row = take_line(rest, line_end);
    checkpoints.step();
    if (line > skipped_lines) reader.read_row(row, line);
  }
  require(!reader.table.lines.empty(), "there are no rows under the header");
  return std::move(reader.table);
}

}  // namespace limbwise::formats
