#include <condition_variable>
#include <deque>
#include <thread>

#include "core/fail.h"
#include "talus/runtime/tile_loader.h"

namespace talus {
namespace {

class LoadQueue {
 public:
  void add(std::function<void()> load) {
    {
      const std::scoped_lock lock(mutex_);
      loads_.push_back(std::move(load));
    }
    wake_.notify_one();
  }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    wake_.notify_all();
  }

  void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [this] { return stopping_ || !loads_.empty(); });
      if (stopping_) return;
      const std::function<void()> load = std::move(loads_.front());
      loads_.pop_front();
      lock.unlock();
      load();
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<std::function<void()>> loads_;
  bool stopping_ = false;
};

class LoadThreads {
 public:
  LoadThreads() = default;
  LoadThreads(const LoadThreads&) = delete;
  LoadThreads& operator=(const LoadThreads&) = delete;
  ~LoadThreads() {
    queue_->stop();
    for (std::thread& thread : threads_) {
      // A source may close its stream from within a load, and that thread cannot wait for itself.
      if (thread.get_id() == std::this_thread::get_id()) {
        thread.detach();
      } else {
        thread.join();
      }
    }
  }

  void add_thread() {
    threads_.emplace_back([queue = queue_] { queue->work(); });
  }
  void add(std::function<void()> load) { queue_->add(std::move(load)); }

 private:
  std::shared_ptr<LoadQueue> queue_ = std::make_shared<LoadQueue>();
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
