#include "archive/staged_output.h"

#include "archive/publication.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/hash.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

fs::path plain_file_or_absent(const fs::path& target) {
  if (std::error_code absent; fs::exists(target, absent) && !fs::is_regular_file(target)) {
    fail("{}: is not a plain file, and this output is one. Choose another name with -o.",
         target.string());
  }
  return target;
}

fs::path folder_or_absent(const fs::path& target) {
  if (std::error_code absent; fs::exists(target, absent) && !fs::is_directory(target)) {
    fail("{}: is a file, and this output is a folder. Choose another place with -o.",
         target.string());
  }
  return target;
}

/// With nothing left of an earlier run's stage.
OutputPlace settled(const Workspace& workspace, OutputPlace place) {
  finish_publication(workspace, place);
  discard_stage(workspace);
  return place;
}

}  // namespace

StagedOutput::StagedOutput(const fs::path& target, MakePlace place, std::string job, bool force)
    : workspace_(target),
      owned_(settled(workspace_, place(workspace_.target())), target, std::move(job), force) {
  if (!fs::create_directory(workspace_.stage()))
    fail("{}: is left from an earlier run, and cannot be removed.", workspace_.stage().string());
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  // A publication that failed half way is finished from its stage by the next run.
  if (fs::exists(owned_.place().next_manifest(), ignored)) return;
  discard_stage(workspace_);
}

void StagedOutput::note_checksum(const std::string& name, uint64_t checksum) const {
  const std::scoped_lock lock(mutex_);
  known_[name] = checksum;
}

void StagedOutput::publish() { publish_stage(workspace_, owned_, std::move(known_)); }

StagedFile::StagedFile(const fs::path& target, std::string job, bool force)
    : StagedOutput(plain_file_or_absent(target), OutputPlace::of_file, std::move(job), force),
      path_(workspace().stage() / owned().place().main_file) {}

fs::path StagedFile::side_file(const std::string& name) const {
  owned().require_free({name});
  return workspace().stage() / name;
}

StagedFolder::StagedFolder(const fs::path& target, std::string job, bool force)
    : StagedOutput(folder_or_absent(target), OutputPlace::of_folder, std::move(job), force) {}

void StagedFolder::write(const std::string& name, ByteView bytes) const {
  write_file(path() / name, bytes);
  note_checksum(name, hash_bytes(bytes));
}

void StagedFolder::keep(const std::string& name) const {
  const fs::path from = workspace().target() / name;
  if (!owned().holds(name))
    fail("{}: has changed during this run. Run the same command again.", from.string());
  fs::create_directories((path() / name).parent_path());
  std::error_code unsupported;
  fs::create_hard_link(from, path() / name, unsupported);
  if (unsupported) fs::copy_file(from, path() / name);
  note_checksum(name, owned().checksum(name).value());
}

void require_replaceable(const fs::path& target, const std::string& job) {
  std::ignore = OwnedFiles(OutputPlace::of_existing(resolved_path(target)), target, job, false);
}

}  // namespace talus
