#include <expat.h>

#include <charconv>
#include <cmath>
#include <exception>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/unreadable.h"
#include "vectors/osm/osm_collection.h"

namespace talus {
namespace {

class OsmXmlReader {
 public:
  OsmXmlReader(const TextFile& file, OsmCollection& collection)
      : file_(file), collection_(collection), parser_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** pairs) {
      guarded(self, [&](OsmXmlReader& reader) { reader.start(name, pairs); });
    });
    XML_SetEndElementHandler(parser_.get(), [](void* self, const char* /*name*/) {
      guarded(self, [](OsmXmlReader& reader) { reader.end(); });
    });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
      guarded(self, [&](OsmXmlReader& reader) {
        if (reader.remark_) reader.remark_->append(text, size);
      });
    });
  }

  void read() {
    bool has_started = false;
    file_.read([&](std::string_view piece) {
      // XML allows nothing before its declaration, but text that was pasted often has a blank line.
      if (!std::exchange(has_started, true)) piece.remove_prefix(piece.find('<'));
      parse(piece, false);
      return true;
    });
    parse("", true);
  }

 private:
  static constexpr int deepest_nesting = 16;

  /// An exception must not pass through the parser.
  template <class Action>
  static void guarded(void* self, const Action& action) {
    auto& reader = *static_cast<OsmXmlReader*>(self);
    try {
      if (!reader.fault_) action(reader);
    } catch (...) {
      reader.fault_ = std::current_exception();
      XML_StopParser(reader.parser_.get(), XML_FALSE);
    }
  }

  [[nodiscard]] XML_Size line() const { return XML_GetCurrentLineNumber(parser_.get()); }

  void parse(std::string_view text, bool is_last) {
    const int size = static_cast<int>(text.size());
    if (XML_Parse(parser_.get(), text.data(), size, is_last ? 1 : 0) == XML_STATUS_OK) return;
    if (fault_) std::rethrow_exception(fault_);
    fail_unreadable(
        file_.path(), file_.name(), "vector data",
        fmt::format("{} on line {}", XML_ErrorString(XML_GetErrorCode(parser_.get())), line()));
  }

  /// Empty if the element has no such attribute.
  [[nodiscard]] std::string_view text(std::string_view key) const {
    for (const char** pair = attributes_; *pair != nullptr; pair += 2) {
      if (key == pair[0]) return pair[1];
    }
    return "";
  }

  template <class Number>
  [[nodiscard]] std::optional<Number> number(std::string_view key) const {
    const std::string_view given = without_outer_space(text(key));
    if (given.empty()) return std::nullopt;
    Number value{};
    const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), value);
    if (error != std::errc() || end != given.data() + given.size() || !std::isfinite(value)) {
      fail("{}:{}: expected a number for {}, found {}.", file_.name(), line(), key,
           quoted_excerpt(given));
    }
    return value;
  }

  [[nodiscard]] std::optional<glm::dvec2> place() const {
    const std::optional<double> lon = number<double>("lon");
    const std::optional<double> lat = number<double>("lat");
    return lon && lat ? std::optional(glm::dvec2(*lon, *lat)) : std::nullopt;
  }

  void start(std::string_view name, const char** attributes) {
    attributes_ = attributes;
    if (++depth_ > deepest_nesting)
      fail("{}:{}: is nested more than {} deep.", file_.name(), line(), deepest_nesting);
    if (depth_ == 2) {
      start_object(name);
    } else if (object_ && depth_ == 3) {
      start_part(name);
    } else if (object_ && in_way_member_ && name == "nd") {
      object_->members.back().nodes.push_back({number<int64_t>("ref"), place()});
    }
  }

  void start_object(std::string_view name) {
    if (name == "remark") remark_.emplace();
    if (name == "error") remark_.emplace("an error: ");
    const std::optional<OsmKind> kind = osm_kind(name);
    if (!kind) return;
    const std::optional<int64_t> id = number<int64_t>("id");
    if (!id) fail("{}:{}: this {} has no id.", file_.name(), line(), name);
    object_ = {*kind, *id, number<int64_t>("version").value_or(0),
               text("action") == "delete" || text("visible") == "false", place()};
  }

  void start_part(std::string_view name) {
    in_way_member_ =
        object_->kind == OsmKind::relation && name == "member" && text("type") == "way";
    if (in_way_member_) {
      object_->members.push_back({number<int64_t>("ref").value_or(0), std::string(text("role"))});
    } else if (name == "nd" && object_->kind == OsmKind::way) {
      object_->nodes.push_back({number<int64_t>("ref"), place()});
    } else if (name == "tag") {
      object_->tags.emplace_back(text("k"), text("v"));
    } else if (name == "center") {
      object_->place = place();
    }
  }

  void end() {
    if (depth_-- != 2) return;
    if (object_) collection_.add(*object_);
    if (remark_) collection_.heed_remark(*remark_);
    object_.reset();
    remark_.reset();
  }

  const TextFile& file_;
  OsmCollection& collection_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_;
  std::exception_ptr fault_;
  int depth_ = 0;
  /// Of the element that is starting: keys and values in turn.
  const char** attributes_ = nullptr;
  std::optional<OsmObject> object_;
  std::optional<std::string> remark_;
  bool in_way_member_ = false;
};

}  // namespace

void read_osm_xml(const TextFile& file, OsmCollection& collection) {
  OsmXmlReader(file, collection).read();
}

}  // namespace talus
