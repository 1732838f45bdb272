#include "store/fetching.h"

#include <algorithm>
#include <chrono>
#include <numeric>
#include <type_traits>
#include <utility>

#include "core/fail.h"
#include "store/tile_store.h"

namespace talus {
namespace {

thread_local detail::LoadFiles* running_load = nullptr;
thread_local const std::weak_ptr<const void>* running_loader = nullptr;

/// Sets one of those two for as long as it lives.
template <class Value>
class Running {
 public:
  Running(Value*& running, std::type_identity_t<Value>* value)
      : running_(running), outer_(std::exchange(running, value)) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { running_ = outer_; }

 private:
  Value*& running_;
  Value* outer_;
};

/// Not an Error, so that code which explains or tolerates damage lets it pass.
class FileOnItsWay final : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "a file is on its way"; }
};

std::shared_ptr<detail::Fetch> start_fetch(const TileSource& source, const std::string& file) {
  // What a source itself reads is no part of the load.
  const Running none(running_load, nullptr);
  auto fetch = std::make_shared<detail::Fetch>();
  const FetchReply reply(fetch);
  try {
    source.fetch(file, reply);
  } catch (const std::exception& error) {
    reply.failed(error.what());
  }
  return fetch;
}

/// Whether `work` ran to its end.
bool finishes(detail::LoadFiles& files, const std::function<void()>& work) {
  return files.run([&] {
    try {
      work();
    } catch (const FileOnItsWay&) {
      return;
    }
  });
}

}  // namespace

namespace detail {

void Fetch::answer(std::optional<Bytes> found, std::optional<std::string> cause) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(answered_, true)) return;
  bytes = std::move(found);
  failure = std::move(cause);
  wake_.notify_all();
}

bool Fetch::answered() const {
  const std::scoped_lock lock(mutex_);
  return answered_;
}

void Fetch::wait(const TileSource& source) const {
  const Running none(running_load, nullptr);
  while (!answered()) {
    if (running_loader != nullptr && running_loader->expired()) fail("the loader has gone.");
    source.while_waiting();
    std::unique_lock lock(mutex_);
    wake_.wait_for(lock, std::chrono::milliseconds(1), [this] { return answered_; });
  }
}

bool LoadFiles::run(const std::function<void()>& load) {
  const Running running(running_load, this);
  ++runs_;
  was_cut_short_ = false;
  load();
  return !was_cut_short_;
}

bool LoadFiles::have_arrived() const {
  return std::ranges::all_of(held_, [](const auto& file) { return file.second->answered(); });
}

void LoadFiles::wait() {
  for (const auto& [asked, fetch] : held_) fetch->wait(*asked.first);
  runs_ = 0;
}

std::shared_ptr<Fetch> LoadFiles::fetch(const std::shared_ptr<const TileSource>& source,
                                        const std::string& file, bool keep) {
  if (const auto held = held_.find({source, file}); held != held_.end()) return held->second;
  std::shared_ptr<Fetch> started = start_fetch(*source, file);
  if (keep || !started->answered()) held_[{source, file}] = started;
  return started;
}

void LoadFiles::cut_short() {
  // Each run repeats the work of the last, and a load that opens a new source would never end.
  constexpr int most_runs = 32;
  if (runs_ > most_runs) return;
  was_cut_short_ = true;
  throw FileOnItsWay();
}

void run_for_loader(const std::weak_ptr<const void>& loader, const std::function<void()>& job) {
  const Running running(running_loader, &loader);
  job();
}

}  // namespace detail

struct FetchReply::Sender {
  explicit Sender(const std::shared_ptr<detail::Fetch>& asked) : fetch(asked) {}
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  ~Sender() { send(std::nullopt, "no answer came"); }

  void send(std::optional<Bytes> bytes, std::optional<std::string> failure) const {
    if (const auto wanted = fetch.lock()) wanted->answer(std::move(bytes), std::move(failure));
  }

  std::weak_ptr<detail::Fetch> fetch;
};

FetchReply::FetchReply(const std::shared_ptr<detail::Fetch>& fetch)
    : sender_(std::make_shared<Sender>(fetch)) {}

void FetchReply::found(std::vector<uint8_t> bytes) const {
  if (bytes.size() > max_tile_bytes)
    return failed(
        fmt::format("it has {} bytes, and the limit is {}", bytes.size(), max_tile_bytes));
  if (sender_) sender_->send(std::move(bytes), std::nullopt);
}

void FetchReply::absent() const {
  if (sender_) sender_->send(std::nullopt, std::nullopt);
}

void FetchReply::failed(std::string cause) const {
  if (sender_) sender_->send(std::nullopt, std::move(cause));
}

bool FetchReply::wanted() const { return sender_ && !sender_->fetch.expired(); }

PendingFile::PendingFile(std::shared_ptr<const TileSource> source, std::string file)
    : source_(std::move(source)),
      file_(std::move(file)),
      fetch_(running_load != nullptr ? running_load->fetch(source_, file_, false)
                                     : start_fetch(*source_, file_)) {}

std::optional<Bytes> PendingFile::take() && {
  if (running_load != nullptr && !fetch_->answered()) running_load->cut_short();
  fetch_->wait(*source_);
  if (const std::optional<std::string>& cause = fetch_->failure) {
    const std::string name = source_->name();
    if (cause->starts_with(name + ": ")) throw Error(*cause);
    fail("{}: {} cannot be read: {}{}", name, file_, *cause, cause->ends_with('.') ? "" : ".");
  }
  // A load may be run again, and then needs the bytes once more.
  if (running_load != nullptr) return fetch_->bytes;
  return std::move(fetch_->bytes);
}

void fetch_ahead(const std::shared_ptr<const TileSource>& source, const std::string& file) {
  if (running_load != nullptr) running_load->fetch(source, file, true);
}

void run_fetching_together(const std::function<void()>& whole, const std::function<size_t()>& split,
                           const std::function<void(size_t)>& part) {
  // A load must not wait, and is itself cut short instead.
  if (running_load != nullptr) return whole();
  detail::LoadFiles first_files;
  if (finishes(first_files, whole)) return;
  // This bounds the files that are held.
  constexpr size_t most_parts = 24;
  for (size_t first = 0, count = split(); first < count; first += most_parts) {
    detail::LoadFiles files = first_files;
    std::vector<size_t> left(std::min(most_parts, count - first));
    std::iota(left.begin(), left.end(), first);
    while (!left.empty()) {
      std::erase_if(left, [&](size_t i) { return finishes(files, [&] { part(i); }); });
      files.wait();
    }
  }
}

}  // namespace talus
