#include "sources/las/las_input.h"

#include <cpl_vsi.h>

#include <cerrno>
#include <system_error>

#include "core/fail.h"
#include "inputs/files/input_state.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/gdal/remote_files.h"

namespace talus {
namespace {

[[noreturn]] void fail_las_read(const std::string& path, const GdalSession& session) {
  if (const std::string fault = remote_fault(outermost_file(path)); !fault.empty())
    fail("{}: cannot be read: {}.", path, fault);
  fail_damaged_las(path, "cannot be read: " + session.error());
}

}  // namespace

LasInput::LasInput(std::string path) : path_(std::move(path)) {
  const GdalSession session;
  errno = 0;
  VSILFILE* file = VSIFOpenExL(path_.c_str(), "rb", TRUE);
  if (file == nullptr && errno != 0 && !path_.starts_with("/vsi"))
    fail("{}: cannot be read: {}.", path_, std::generic_category().message(errno));
  if (file == nullptr) fail_unreadable(path_, path_, "a point cloud", session.error());
  file_.reset(file, [](VSILFILE* open) {
    const GdalSession quiet;
    VSIFCloseL(open);
  });
}

uint64_t LasInput::size() {
  const GdalSession session;
  auto* file = static_cast<VSILFILE*>(file_.get());
  if (VSIFSeekL(file, 0, SEEK_END) != 0 || session.failed()) fail_las_read(path_, session);
  return VSIFTellL(file);
}

void LasInput::read(uint64_t offset, std::span<uint8_t> bytes) {
  if (bytes.empty()) return;
  const GdalSession session;
  auto* file = static_cast<VSILFILE*>(file_.get());
  const bool is_whole = VSIFSeekL(file, offset, SEEK_SET) == 0 &&
                        VSIFReadL(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (session.failed()) fail_las_read(path_, session);
  if (!is_whole)
    fail("{}: reading stopped before byte {}. Try again.", path_, offset + bytes.size());
}

Bytes LasInput::read(uint64_t offset, uint64_t count) {
  Bytes bytes(count);
  read(offset, bytes);
  return bytes;
}

void fail_damaged_las(const std::string& path, std::string_view what) {
  fail("{}: {}. The file is damaged; download or export it again.", path, what);
}

}  // namespace talus
