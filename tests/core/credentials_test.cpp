#include "core/credentials.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace talus {
namespace {

TEST(Credentials, AreHiddenWhereverGdalTakesThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"https://bob:p@ss@host/a.tif: no such file.", "https://***@host/a.tif: no such file."},
      {"http://host/a.tif?X-Amz-Signature=ab%2F&se=1: gone",
       "http://host/a.tif?X-Amz-Signature=***&se=***: gone"},
      {"http://host/a.tif?c2VjcmV0==", "http://host/a.tif?***"},
      {"WFS:http://host/wfs?SERVICE=WFS&key=1&typeName=a",
       "WFS:http://host/wfs?SERVICE=WFS&key=***&typeName=a"},
      {"/vsizip/{/vsicurl/http://host/a.zip?t=1}/a.tif",
       "/vsizip/{/vsicurl/http://host/a.zip?t=***}/a.tif"},
      {"/vsicurl?header.X-Key=1&url=http%3A", "/vsicurl?header.X-Key=***&url=***"},
      {"`a.tif?token=1' not recognized", "`a.tif?token=***' not recognized"},
      {"PG:dbname=gis password='two words' user=bob", "PG:dbname=gis password=*** user=bob"},
      {"http://host/a?f=json;token=1&t=a'b}c", "http://host/a?f=***&t=***"},
      {"MSSQL:server=a;PWD=1", "MSSQL:server=a;PWD=***"},
      {"OCI:bob/1@gis", "OCI:***@gis"}};
  for (const auto& [text, clean] : cases) EXPECT_EQ(without_credentials(text), clean);
}

TEST(Credentials, OtherTextIsLeftAlone) {
  for (const char* text : {"Did you mean \"roads\"? Use a=b & c.", "mail@example.org", "what?.tif",
                           "http://host/@user/a.tif", "class = 'a' AND b=2", "?", "://", ""}) {
    EXPECT_EQ(without_credentials(text), text);
  }
}

RC_GTEST_PROP(Credentials, NoneIsLeftAndHidingTwiceChangesNothing, ()) {
  const auto word = [](const std::string& letters) {
    return *rc::gen::container<std::string>(rc::gen::elementOf(letters));
  };
  const std::string secret = word("abc09-_.~%+';,") + "SECRET" + word("abc09-_.~%+") + word("=");
  const std::string text = word("ab :/") + " https://bob:" + secret + "@host/" + word("ab/.") +
                           "?" + word("xy") + "key=" + secret + "&" + secret + word(":., ");
  const std::string clean = without_credentials(text);
  RC_ASSERT(clean.find("SECRET") == std::string::npos);
  RC_ASSERT(without_credentials(clean) == clean);
}

}  // namespace
}  // namespace talus
