#pragma once

#include <memory>
#include <vector>

#include "handles.h"
#include "sized.h"
#include "talus/core/attribute.h"

namespace talus::c {

/// A talus_list's items, and all that they point to.
class ListMemory {
 public:
  /// Returns the value where it will stay until the list is freed.
  template <class T>
  T& keep(T value) {
    const auto kept = std::make_shared<T>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }
  const char* text(std::string value) { return keep(std::move(value)).c_str(); }

 private:
  std::vector<std::shared_ptr<const void>> kept_;
};

/// Items laid out at the caller's size.
template <class Item>
class Items {
 public:
  Items(ListMemory& owner, size_t item_size) : memory(owner), item_size_(item_size) {
    check_item_size(item_size);
  }

  void add(const Item& item) {
    bytes_.resize(bytes_.size() + item_size_);
    give_item(bytes_.data(), item_size_, count_++, item);
  }
  talus_list finish() { return {memory.keep(std::move(bytes_)).data(), count_}; }

  ListMemory& memory;

 private:
  size_t item_size_;
  size_t count_ = 0;
  std::vector<std::byte> bytes_;
};

/// `make` takes a ListMemory, and returns items that lie in it.
template <class Make>
[[nodiscard]] talus_status give_list(talus_list* list, Make make) noexcept {
  return guarded([&] {
    required(list, "list") = {};
    auto memory = std::make_shared<ListMemory>();
    const talus_list made = make(*memory);
    if (made.count > 0) *list = {made.items, made.count, handles<ListMemory>().add(memory)};
  });
}

/// For structs that may grow. `fill` adds to an Items.
template <class Item, class Fill>
[[nodiscard]] talus_status list_items(size_t item_size, talus_list* list, Fill fill) noexcept {
  return give_list(list, [&](ListMemory& memory) {
    Items<Item> items(memory, item_size);
    fill(items);
    return items.finish();
  });
}

/// For types of a fixed size. `make` takes a ListMemory, and returns a vector.
template <class Make>
[[nodiscard]] talus_status list_values(talus_list* list, Make make) noexcept {
  return give_list(list, [&](ListMemory& memory) {
    const auto& values = memory.keep(make(memory));
    return talus_list{static_cast<const void*>(values.data()), values.size()};
  });
}

[[nodiscard]] std::vector<talus_attribute> attributes_of(std::vector<Attribute> attributes,
                                                         ListMemory& memory);

}  // namespace talus::c
