#pragma once

#include "archive/owned_files.h"
#include "archive/workspace.h"

namespace talus {

/// Puts the files of the workspace's stage in the place of those that the job wrote before, and
/// records them in the manifest. `known` spares reading those whose checksums the caller has.
///
/// A folder that holds nothing else is replaced in one step. Otherwise the manifest to come is
/// written first, and then each file, or each subfolder that holds nothing else, is moved in. So
/// the user's own files and folders are never moved, copied or made again.
void publish_stage(const Workspace& workspace, const OwnedFiles& owned, Checksums known);

/// Removes what was prepared for a publication. Throws nothing.
void discard_stage(const Workspace& workspace);

/// Makes the remaining moves of a run that was killed among them. False if that cannot be done,
/// because its stage is gone or a file has changed since; the output must then be made again.
bool finish_publication(const Workspace& workspace, const OutputPlace& place);

}  // namespace talus
