#include <condition_variable>
#include <deque>
#include <thread>

#include "core/fail.h"
#include "talus/runtime/tile_loader.h"

namespace talus {
namespace {

class LoadThreads {
 public:
  LoadThreads() = default;
  LoadThreads(const LoadThreads&) = delete;
  LoadThreads& operator=(const LoadThreads&) = delete;
  ~LoadThreads() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void add_thread() {
    threads_.emplace_back([this] { work(); });
  }

  void add(std::function<void()> load) {
    {
      const std::scoped_lock lock(mutex_);
      queue_.push_back(std::move(load));
    }
    wake_.notify_one();
  }

 private:
  void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (stopping_) return;
      const std::function<void()> load = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      load();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> queue_;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace

Executor load_threads(int count) {
  if (count < 1) fail("an executor needs at least 1 thread, not {}.", count);
  const auto threads = std::make_shared<LoadThreads>();
  for (int i = 0; i < count; ++i) threads->add_thread();
  return [threads](std::function<void()> load) { threads->add(std::move(load)); };
}

}  // namespace talus
