#include "loading.h"

using namespace talus;
using namespace talus::c;

namespace {

using Load = std::function<void()>;

talus_executor executor_handle(Executor executor) {
  return {handles<Executor>().add(std::make_shared<Executor>(std::move(executor)))};
}

}  // namespace

Executor c::executor_of(talus_executor executor) {
  return executor.id == 0 ? Executor() : *handles<Executor>().get(executor.id);
}

void c::add_failures(std::span<const LoadFailure> failures, Items<talus_failure>& items) {
  for (const auto& [key, cause] : failures) items.add({key.packed(), items.memory.text(cause)});
}

void c::pack_keys(std::span<const TileKey> keys, std::vector<talus_tile_key>& packed) {
  packed.clear();
  for (const TileKey key : keys) packed.push_back(key.packed());
}

talus_status talus_executor_from_threads(int32_t count, talus_executor* executor) {
  return guarded([&] {
    constexpr int most_threads = 1024;
    talus_executor& result = required(executor, "executor") = {};
    if (count < 1 || count > most_threads) throw Misuse("an executor has from 1 to 1024 threads");
    result = executor_handle(load_threads(count));
  });
}

talus_status talus_executor_from_callbacks(const talus_executor_callbacks* callbacks,
                                           talus_executor* executor) {
  return guarded([&] {
    if (executor != nullptr) *executor = {};
    const talus_executor_callbacks given = take(callbacks, "the callbacks");
    const User user = user_of(given.user, given.release);
    talus_executor& result = required(executor, "executor");
    if (given.schedule == nullptr) throw Misuse("schedule is null");
    result = executor_handle([user, schedule = given.schedule](Load load) {
      schedule(user.get(), {handles<Load>().add(std::make_shared<Load>(std::move(load)))});
    });
  });
}

talus_status talus_executor_close(talus_executor executor) {
  return guarded([&] { handles<Executor>().remove(executor.id); });
}

talus_status talus_load_run(talus_load load) {
  return guarded([&] { (*handles<Load>().remove(load.id))(); });
}
