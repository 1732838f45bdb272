#include "archive/staged_output.h"

#include "core/fail.h"
#include "core/files.h"

namespace talus {
namespace {

bool has_talus_mark(const std::filesystem::path& path) {
  constexpr size_t reach = size_t{1} << 20;
  const platform::MappedFile file(path);
  const std::string_view text = text_of(file.bytes());
  return text.empty() || text.substr(0, reach).find(made_by_talus) != std::string_view::npos ||
         text.find(made_by_talus, text.size() - std::min(text.size(), reach)) !=
             std::string_view::npos;
}

std::filesystem::path replaceable_file(const std::filesystem::path& target, bool force) {
  std::error_code absent;
  if (!std::filesystem::exists(target, absent)) return target;
  if (!std::filesystem::is_regular_file(target)) {
    fail("{}: is not a plain file, and this output is one. Choose another name with -o.",
         target.string());
  }
  if (!force && !has_talus_mark(target)) {
    fail("{}: exists, and talus did not write it. Choose another name with -o, or pass --force.",
         target.string());
  }
  return target;
}

std::filesystem::path replaceable_folder(const std::filesystem::path& target, bool force) {
  require_own_folder(target, target.string(), force);
  return target;
}

std::filesystem::path empty_stage(const Workspace& workspace) {
  std::filesystem::path stage = workspace.folder() / "stage";
  std::filesystem::remove_all(stage);
  std::filesystem::create_directory(stage);
  return stage;
}

}  // namespace

StagedFile::StagedFile(const std::filesystem::path& target, bool force)
    : workspace_(replaceable_file(target, force)),
      path_(empty_stage(workspace_) / workspace_.target().filename()),
      may_replace_(force || std::filesystem::exists(workspace_.target())) {}

StagedFile::~StagedFile() {
  std::error_code ignored;
  std::filesystem::remove_all(path_.parent_path(), ignored);
}

void StagedFile::publish() {
  const auto move_out = [this](const std::filesystem::path& file) {
    platform::flush_to_disk(file);
    std::filesystem::rename(file, workspace_.target().parent_path() / file.filename());
  };
  const std::vector<std::filesystem::path> files(
      std::filesystem::directory_iterator(path_.parent_path()), {});
  for (const std::filesystem::path& file : files) {
    replaceable_file(workspace_.target().parent_path() / file.filename(), may_replace_);
  }
  for (const std::filesystem::path& file : files) {
    if (file != path_) move_out(file);
  }
  move_out(path_);
}

StagedFolder::StagedFolder(const std::filesystem::path& target, bool force)
    : workspace_(replaceable_folder(target, force)),
      path_(empty_stage(workspace_)),
      force_(force) {}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void StagedFolder::write(const std::filesystem::path& relative, ByteView bytes) const {
  write_file(path_ / relative, bytes);
}

void StagedFolder::publish() { publish_folder(workspace_, path_, force_); }

}  // namespace talus
