#include "limbwise/formats/number_lists.hpp"

#include "formats/src/text.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

/// Each `take` says whether it found what it looks for, and then moves past it.
struct Cursor {
  const char *at, *end;

  bool take(char wanted) {
    skip_blanks();
    return at < end && *at == wanted && ++at;
  }

  void skip_blanks() {
    while (at < end && is_blank(*at)) ++at;
  }

  bool take_number(std::vector<double>& values) {
    skip_blanks();
    if (const Number number = scan_number(at, end, false); number.end) [[likely]] {
      values.push_back(number.value);
      at = number.end;
      return true;
    }
    const std::string_view rest(at, end);
    for (const std::string_view word : {"NaN", "null"}) {
      if (!rest.starts_with(word)) continue;
      values.push_back(NAN);
      at += word.size();
      return true;
    }
    // Some programs write a missing point as the largest number that they have.
    const char* const digits = at + rest.starts_with('-');
    if (digits == end || !is_digit(*digits)) return false;
    double huge;
    at = convert(digits, end, huge);
    values.push_back(rest.starts_with('-') ? -huge : huge);
    return std::isfinite(huge);
  }

  /// What follows an opening bracket.
  bool take_row(std::vector<double>& values) {
    do {
      if (!take_number(values)) return false;
    } while (take(','));
    return take(']');
  }

  bool take_list(std::vector<double>& values, std::size_t& width) {
    if (!take('[')) return at < end && *at != 'n' && take_number(values);
    if (!take('[')) return take_row(values);
    do {
      const std::size_t before = values.size();
      if (!take_row(values) || (width && values.size() - before != width)) return false;
      width = values.size() - before;
      if (take(']')) return true;
    } while (take(',') && take('['));
    return false;
  }

  /// Moves past the next string, and returns what it holds.
  std::string_view next_string() {
    at = std::find(at, end, '"');
    const char* const first = at += at < end;
    while (at < end && *at != '"') at += 1 + (*at == '\\' && at + 1 < end);
    const std::string_view content(first, at);
    at += at < end;
    return content;
  }
};

}  // namespace

std::string NumberLists::extract(std::string_view json) {
  std::string rest;
  Cursor cursor{json.data(), json.data() + json.size()};
  const char* copied = cursor.at;
  runtime::PeriodicCheckpoint checkpoints(1024);
  while (cursor.at < cursor.end) {
    checkpoints.step();
    const std::string_view key = cursor.next_string();
    if (std::ranges::find(keys_, key) == keys_.end() || !cursor.take(':')) continue;
    List list{values_.size(), 0, 0};
    if (Cursor ahead = cursor; ahead.take_list(values_, list.width)) {
      list.size = values_.size() - list.start;
      lists_.push_back(list);
      // The space keeps whatever follows from joining the number.
      rest.append(copied, cursor.at).append(std::to_string(lists_.size())).push_back(' ');
      copied = cursor.at = ahead.at;
    } else {
      values_.resize(list.start);
    }
  }
  return rest.append(copied, cursor.end);
}

const NumberLists::List& NumberLists::list(std::size_t number) const {
  require(number >= 1 && number <= lists_.size(), "keypoints are not an array of numbers");
  return lists_[number - 1];
}

}  // namespace limbwise::formats
