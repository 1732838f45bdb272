#include "talus/jobs/query.h"

#include "query/query_table.h"

namespace talus {

Summary query(const std::filesystem::path& terrain, std::istream& points, std::ostream& output,
              const QueryOptions& options, const RunOptions& run) {
  return query_table(terrain, points, output, options, run);
}

}  // namespace talus
