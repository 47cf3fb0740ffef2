#include "harness/run/scenario_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/common/file.hpp"
#include "harness/common/home.hpp"
#include "harness/common/text.hpp"
#include "harness/common/typed_path.hpp"

namespace scalemark {
namespace {

namespace fs = std::filesystem;

bool holds_scenario(const fs::path& path, const std::string& text) {
  try {
    return with_tilde(read_document(path, "scenario").text) == text;
  } catch (const InputError&) {
    return false;
  }
}

/// Relative paths start at the scenario's folder. The stored path is relative to wherever the job
/// ran, which is often here, or the result's folder or one above it.
fs::path former_place(const StoredRun& run, const std::string& stored, const std::string& text) {
  fs::path path = stored.starts_with("~/") ? expand_path("~") + stored.substr(1) : stored;
  std::error_code absent;
  if (fs::is_regular_file(path, absent)) {
    return path;
  }
  // The scenario may have been edited since. But further up, a bare name may well be a stranger's.
  int near_folders = 2;
  for (fs::path folder = fs::absolute(run.path).lexically_normal(); folder.has_relative_path();) {
    folder = folder.parent_path();
    const bool name_suffices = near_folders-- > 0 || path.has_parent_path();
    if (fs::is_regular_file(folder / path, absent) &&
        (name_suffices || holds_scenario(folder / path, text))) {
      return folder / path;
    }
  }
  return path.has_parent_path() && fs::is_directory(path.parent_path(), absent)
             ? path
             : run.path.parent_path() / path.filename();
}

Scenario stored_scenario(const StoredRun& run, const std::vector<std::string>& further_overrides,
                         const Registry& workloads, int job_ranks) {
  const Json stored = run.header.value("scenario", Json::object());
  const std::string text = stored.value("text", "");
  const std::string name = printable(run.path.string());
  if (text.empty() || text.size() > most_scenario_bytes) {
    throw InputError(name + " holds no scenario that could be repeated");
  }
  auto overrides = stored.value("overrides", std::vector<std::string>());
  overrides.insert(overrides.end(), further_overrides.begin(), further_overrides.end());
  const auto where = [&](int line) { return fmt::format("the scenario in {}:{}", name, line); };
  return scenario_of({parse_document(text, where), text},
                     former_place(run, stored.value("path", ""), text), overrides, workloads,
                     job_ranks);
}

}  // namespace

ScenarioSource read_source(const SourceRequest& request, const Registry& workloads, int job_ranks) {
  ScenarioSource source{.parts = {request.part}};
  if (!names_results(request.path)) {
    source.scenario = read_scenario(request.path, request.overrides, workloads, job_ranks);
    return source;
  }
  const StoredRun& run = source.repeated.emplace(read_stored_run(request.path));
  try {
    source.scenario = stored_scenario(run, request.overrides, workloads, job_ranks);
  } catch (const Json::exception& error) {
    throw InputError(printable(run.path.string()) + " is damaged: " + printable(error.what()));
  }
  if (request.part.is_whole()) {
    source.parts = parts_of(run);
  }
  return source;
}

CaseIndices select_cases(const SourceRequest& request, const ScenarioSource& source,
                         const std::vector<ResolvedCase>& cases, std::vector<std::string>& notes) {
  std::ranges::move(check_part(cases, request.part), std::back_inserter(notes));
  CaseIndices selected = cases_in(cases, source.parts);
  if (selected.empty()) {
    throw InputError(request.part.is_whole()
                         ? "the result is of a part of its scenario that this job lacks; start as "
                           "many ranks as it had, or choose cases with --only"
                         : "--skip leaves no case to run");
  }
  return selected;
}

std::vector<ScenarioPart> parts_of(const StoredRun& run) try {
  std::vector<ScenarioPart> parts;
  for (const Json& attempt : run.attempts) {
    if (attempt.contains("lost") || attempt.value("only_redoes", false)) {
      continue;
    }
    if (attempt.value("parts", Json()).empty()) {
      return {ScenarioPart()};
    }
    for (const Json& text : attempt["parts"]) {
      const Json record = Json::parse(text.get<std::string>());
      const ScenarioPart part{record.at("only"), record.at("skip")};
      if (std::ranges::count(parts, part) == 0) {
        parts.push_back(part);
      }
    }
  }
  return parts.empty() ? std::vector{ScenarioPart()} : parts;
} catch (const Json::exception& error) {
  throw InputError(printable(run.path.string()) + " is damaged: " + printable(error.what()));
}

Json parts_record(const std::vector<ScenarioPart>& parts) {
  Json texts = Json::array();
  for (const ScenarioPart& part : parts) {
    if (part.is_whole()) {
      return Json::array();
    }
    texts.push_back(dump(Json::object({{"only", part.only}, {"skip", part.skip}})));
  }
  return texts;
}

}  // namespace scalemark
