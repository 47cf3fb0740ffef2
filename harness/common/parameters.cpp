#include "harness/common/parameters.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/common/errors.hpp"
#include "harness/common/numbers.hpp"
#include "harness/common/text.hpp"

namespace scalemark {
namespace {

std::uint64_t within_bounds(const ParameterSpec& spec, std::uint64_t number, const char* unit) {
  if (number >= spec.minimum && number <= spec.maximum) {
    return number;
  }
  const std::string bounds = spec.maximum == ParameterSpec().maximum
                                 ? fmt::format("at least {}", spec.minimum)
                                 : fmt::format("from {} to {}", spec.minimum, spec.maximum);
  throw InputError(fmt::format("must be {}{}, not {}", bounds, unit, number));
}

Value read_value(const ParameterSpec& spec, std::string_view text) {
  switch (spec.type) {
    case ParameterType::boolean:
      return parse_boolean(text);
    case ParameterType::integer:
      return within_bounds(spec, parse_integer(text), "");
    case ParameterType::bytes:
      return within_bounds(spec, parse_bytes(text), " bytes");
    case ParameterType::choice: {
      const std::string word = lower_case(trimmed(text));
      if (std::ranges::find(spec.choices, word) == spec.choices.end()) {
        throw InputError(in_quotes(text) + " is unknown; " + suggest(word, spec.choices));
      }
      return word;
    }
    case ParameterType::path:
      if (text.empty()) {
        throw InputError("the path is empty");
      }
      [[fallthrough]];
    case ParameterType::text:
      break;
  }
  within_bounds(spec, text.size(), " bytes long");
  return std::string(text);
}

}  // namespace

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

void Fields::set(std::string_view name, Value value) {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  if (entry == entries_.end()) {
    entries_.emplace_back(name, std::move(value));
  } else {
    entry->second = std::move(value);
  }
}

void Fields::erase(std::string_view name) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.first == name; });
}

const Value* Fields::find(std::string_view name) const {
  const auto entry = std::ranges::find(entries_, name, &Entry::first);
  return entry == entries_.end() ? nullptr : &entry->second;
}

const Value& Fields::at(std::string_view name) const {
  if (const Value* value = find(name)) {
    return *value;
  }
  throw std::logic_error(fmt::format("'{}' is not set", name));
}

Value parse_parameter(const ParameterSpec& spec, std::string_view text) {
  try {
    const Value value = read_value(spec, text);
    return spec.normalise ? spec.normalise(value) : value;
  } catch (const InputError& error) {
    throw ParameterError(spec.name, spec.name + ": " + error.what());
  }
}

Fields with_fallbacks(const Fields& given, const std::vector<ParameterSpec>& specs) {
  Fields complete;
  for (const ParameterSpec& spec : specs) {
    if (const Value* value = given.find(spec.name)) {
      complete.set(spec.name, *value);
    } else if (spec.fallback && !given.has(spec.displaced_by)) {
      complete.set(spec.name, *spec.fallback);
    } else if (spec.required) {
      throw ParameterError(spec.name,
                           fmt::format("{} is missing ({})", spec.name, spec.description));
    }
  }
  return complete;
}

}  // namespace scalemark
