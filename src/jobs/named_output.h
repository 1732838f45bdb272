#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// Throws an Error for a name that `cook` cannot write. Returns the frame to cook in: `given`, or
/// else the one that the name needs, if it needs one.
[[nodiscard]] std::optional<Frame> check_cook_name(const std::filesystem::path& output,
                                                   std::optional<Frame> given);
/// Throws an Error for a name that `bake` cannot write.
void check_bake_name(const std::filesystem::path& output);

/// Throws an Error if an export to `output` would replace one of the `sources` or a file that is
/// not talus's own, or if the place is busy or unwritable. A job asks before its work.
void check_export_place(const std::vector<std::string>& sources,
                        const std::filesystem::path& output, ExportTarget target, bool force);

/// For a `job`, "cook" or "bake", whose shards are to be merged into `output`: refuses now what the
/// whole job would refuse. Returns the frame that the shards need, if any.
[[nodiscard]] std::optional<Frame> check_sharded_job(std::string_view job,
                                                     const std::vector<std::string>& sources,
                                                     const std::filesystem::path& output,
                                                     std::optional<Frame> frame, bool force);

using MakeArchive = std::function<Summary(const std::filesystem::path&, const RunOptions&)>;

/// For a job whose output is named as an export: lets `make` write an archive in the cache, and
/// exports that. The archive stays, so that the same `job` later redoes only what changed.
Summary export_through_archive(const std::vector<std::string>& sources,
                               const std::filesystem::path& output, ExportTarget target,
                               std::string_view job, const MakeArchive& make,
                               const RunOptions& run);

}  // namespace talus
