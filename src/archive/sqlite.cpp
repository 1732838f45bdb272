#include "archive/sqlite.h"

#include <sqlite3.h>

#include "archive/sqlite_bytes.h"
#include "core/fail.h"

namespace talus::sql {

void Statement::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Statement::Statement(const Database& database, std::string_view text, bool reuse)
    : database_(database) {
  if (reuse) {
    home_ = &database.prepared_[std::string(text)];
    statement_ = std::move(*home_);
    if (statement_) return;
  }
  sqlite3_stmt* statement = nullptr;
  database.check(sqlite3_prepare_v2(database.connection_.get(), text.data(),
                                    static_cast<int>(text.size()), &statement, nullptr));
  statement_.reset(statement);
}

Statement::~Statement() {
  if (!statement_ || home_ == nullptr) return;
  sqlite3_reset(statement_.get());
  sqlite3_clear_bindings(statement_.get());
  *home_ = std::move(statement_);
}

void Statement::bind(int64_t value) {
  database_.check(sqlite3_bind_int64(statement_.get(), ++bound_, value));
}

void Statement::bind(double value) {
  database_.check(sqlite3_bind_double(statement_.get(), ++bound_, value));
}

void Statement::bind(std::string_view value) {
  database_.check(sqlite3_bind_text64(statement_.get(), ++bound_, value.empty() ? "" : value.data(),
                                      value.size(), nullptr, SQLITE_UTF8));
}

void Statement::bind(ByteView value) {
  // A null pointer would bind NULL rather than an empty blob.
  const void* data = value.empty() ? "" : static_cast<const void*>(value.data());
  database_.check(sqlite3_bind_blob64(statement_.get(), ++bound_, data, value.size(), nullptr));
}

bool Statement::next_row() {
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_.check(status);
  return status == SQLITE_ROW;
}

int64_t Statement::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

double Statement::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

ByteView Statement::blob(int column) const {
  const auto* data = static_cast<const uint8_t*>(sqlite3_column_blob(statement_.get(), column));
  return {data, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

Database::Database(const std::filesystem::path& path, Mode mode, std::string name)
    : name_(std::move(name)) {
  const int flags =
      mode == Mode::read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  sqlite3* connection = nullptr;
  // An absolute path cannot be mistaken for a "file:" address or for ":memory:".
  const int status = sqlite3_open_v2(std::filesystem::absolute(path).string().c_str(), &connection,
                                     flags | SQLITE_OPEN_NOMUTEX, nullptr);
  adopt(connection, status);
}

Database::Database(const FileBytes& bytes)
    : name_(bytes.name), bytes_(std::make_shared<BytesFile>(bytes)) {
  sqlite3* connection = nullptr;
  const int status = bytes_->open(&connection);
  adopt(connection, status);
  script("PRAGMA temp_store = MEMORY");
}

void Database::adopt(sqlite3* connection, int status) {
  connection_.reset(connection);
  check(status);
  // A file from anywhere must not get to run code of its own.
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(connection, feature, 0, nullptr);
  }
}

void Database::leave_log_on_close() const {
  check(sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr));
}

void Database::script(const char* text) const {
  check(sqlite3_exec(connection_.get(), text, nullptr, nullptr, nullptr));
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

void Database::roll_back() const {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  if (bytes_) bytes_->throw_any_failure();
  const std::string cause = sqlite3_errmsg(connection_.get());
  if (status == SQLITE_FULL) {
    fail("{}: the disk is full. Free some space and run the same command again to go on.", name_);
  }
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR) {
    fail("{}: {}. The archive is damaged; make it again from its sources, with --force.", name_,
         cause);
  }
  const int system_error = sqlite3_system_errno(connection_.get());
  fail("{}: {}{}. Mend that, and run the same command again to go on.", name_, cause,
       system_error != 0 ? ": " + std::generic_category().message(system_error) : "");
}

}  // namespace talus::sql
