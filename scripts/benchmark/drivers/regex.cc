// Searches and rewrites log lines with std::regex or Boost.Regex, and now and then compiles a pattern.
#include "driver.h"

#include <string>

#ifdef BOOST_REGEX_STANDALONE
#include <boost/regex.hpp>
namespace library = boost;
#else
#include <regex>
namespace library = std;
#endif

uint64_t process_line(const char *line, size_t size) {
  static const library::regex patterns[] = {
      library::regex(R"((\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3}))"),
      library::regex(R"(([a-z]+)@([a-z]+)\.(com|org|net)\b)"),
      library::regex(R"(^\S+ (error|warning) .*?/([^/ ]+) )", library::regex::icase),
  };
  uint64_t checksum = 0;
  library::cmatch match;
  for (const library::regex &pattern : patterns)
    if (library::regex_search(line, line + size, match, pattern))
      checksum = mix(checksum, match.position(1) + match.length(2));
  if (size % 4 == 0) {
    const library::regex pattern("(" + std::string(line + size - 2, 2) + "|[aeiou]{2,})([b-m]*)");
    checksum = mix(checksum, library::regex_replace(std::string(line, size), pattern, "<$2$1>").size());
  }
  return checksum;
}
