// All use of TBB is here. TSan cannot see how that library hands a task to a thread, so this file
// is compiled without TSan, and tells it of the two hand-overs. The work itself is checked in full.

#include "schedule/threads.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <optional>

#ifdef TALUS_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace talus {
namespace {

/// Tells TSan that what a thread did before `give` comes before what another does after `take`.
struct HandOver {
#ifdef TALUS_TSAN
  void give() { __tsan_release(this); }
  void take() { __tsan_acquire(this); }
#else
  void give() {}
  void take() {}
#endif
};

}  // namespace

int usable_cores() { return tbb::info::default_concurrency(); }

void run_on_threads(int count, const std::function<void()>& work) {
  // TBB would otherwise stop at one thread a core, whatever was asked for.
  std::optional<tbb::global_control> limit;
  if (count > usable_cores()) limit.emplace(tbb::global_control::max_allowed_parallelism, count);

  // They are two so that no worker seems to come after another.
  HandOver start;
  HandOver end;
  const auto task = [&] {
    start.take();
    work();
    end.give();
  };
  start.give();
  tbb::task_arena(count).execute([&] {
    tbb::task_group group;
    for (int i = 1; i < count; ++i) group.run(task);
    group.run_and_wait(task);
  });
  end.take();
}

}  // namespace talus
