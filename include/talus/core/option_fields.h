#pragma once

namespace talus {

/// Each options struct is followed by an `add_fields`, which lists its fields in one of these
/// tables. talus derives its flags and range checks from them; programs have no need to call them.
class OptionTable;

}  // namespace talus
