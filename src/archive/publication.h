#pragma once

#include "archive/owned_files.h"
#include "archive/workspace.h"

namespace talus {

/// Replaces the job's earlier files with those in the workspace's stage, and records them in the
/// manifest. `known` gives the checksums that the caller already has, so those files are not read.
/// A folder that holds only the job's files is replaced in one step. Otherwise the new manifest is
/// written first, and then each file, or each subfolder of only the job's files, is moved in. The
/// user's own files and folders are never moved, copied or recreated.
void publish_stage(const Workspace& workspace, const OwnedFiles& owned, Checksums known);

/// Removes what was prepared for a publication. Throws nothing.
void discard_stage(const Workspace& workspace);

/// Makes the remaining moves of a run that was killed among them. False if that cannot be done,
/// because its stage is gone or a file has changed since; the output must then be made again.
bool finish_publication(const Workspace& workspace, const OutputPlace& place);

}  // namespace talus
