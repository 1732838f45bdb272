#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "core/bytes.h"

struct sqlite3;
struct sqlite3_stmt;

namespace talus {
struct FileBytes;
}

/// A thin layer over SQLite that throws talus::Error. For one thread at a time.
namespace talus::sql {

class BytesFile;
class Database;

/// A running query. Its text and blobs are valid until the next row.
class Statement {
 public:
  Statement(Statement&&) = default;
  ~Statement();

  [[nodiscard]] bool next_row();
  [[nodiscard]] int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] ByteView blob(int column) const;
  [[nodiscard]] std::string text(int column) const { return std::string(text_of(blob(column))); }

 private:
  friend class Database;
  struct Finalize {
    void operator()(sqlite3_stmt* statement) const;
  };

  using Prepared = std::unique_ptr<sqlite3_stmt, Finalize>;

  Statement(const Database& database, std::string_view text, bool reuse);
  void bind(int64_t value);
  void bind(double value);
  void bind(std::string_view value);
  void bind(ByteView value);

  const Database& database_;
  Prepared statement_;
  /// The cache slot that the prepared statement returns to after use, or null if it is not cached.
  Prepared* home_ = nullptr;
  int bound_ = 0;
};

class Database {
 public:
  enum class Mode : bool { read, write };

  /// Errors start with `name`.
  Database(const std::filesystem::path& path, Mode mode, std::string name);
  /// Reads a database that never changes. What reading the bytes throws is passed on.
  explicit Database(const FileBytes& bytes);

  /// Text and blobs among `values` are not copied, and must outlive the statement.
  template <class... Values>
  [[nodiscard]] Statement query(std::string_view text, const Values&... values) const {
    // Statements with values are cached: they run once for each tile, and parsing them costs more
    // than running them.
    Statement statement(*this, text, sizeof...(values) > 0);
    (statement.bind(values), ...);
    return statement;
  }
  template <class... Values>
  void run(std::string_view text, const Values&... values) const {
    for (Statement statement = query(text, values...); statement.next_row();) {
    }
  }
  /// The first column of the first row, or zero if there is none.
  template <class... Values>
  [[nodiscard]] int64_t integer(std::string_view text, const Values&... values) const {
    Statement statement = query(text, values...);
    return statement.next_row() ? statement.integer(0) : 0;
  }
  /// Several statements, with no values.
  void script(const char* text) const;
  /// Saves copying the write-ahead log into the file.
  void leave_log_on_close() const;

  /// Runs `work` as a transaction, which is rolled back if `work` throws. A nested transaction
  /// becomes part of the outer one.
  template <class Work>
  void transaction(const Work& work) const {
    if (in_transaction()) return work();
    run("BEGIN");
    try {
      work();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  friend class Statement;
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  void adopt(sqlite3* connection, int status);
  void check(int status) const;
  [[nodiscard]] bool in_transaction() const;
  void roll_back() const;

  std::string name_;
  /// Null for a database on disk.
  std::shared_ptr<BytesFile> bytes_;
  std::unique_ptr<sqlite3, Close> connection_;
  /// Cached prepared statements, by their SQL text. An entry is null while its statement is in use.
  mutable std::map<std::string, Statement::Prepared, std::less<>> prepared_;
};

}  // namespace talus::sql
