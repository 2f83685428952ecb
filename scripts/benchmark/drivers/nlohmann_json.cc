// Parses a document, walks it and prints it again.
#include "driver.h"

#include <nlohmann/json.hpp>

using nlohmann::json;

static uint64_t weigh(const json &value) {
  if (value.is_string())
    return value.get_ref<const std::string &>().size();
  if (value.is_number_integer())
    return value.get<int64_t>();
  uint64_t weight = 1;
  if (value.is_structured())
    for (const json &child : value)
      weight = mix(weight, weigh(child));
  return weight;
}

uint64_t process_line(const char *line, size_t size) {
  json document = json::parse(line, line + size);
  document["weight"] = weigh(document);
  return mix(document["weight"].get<uint64_t>(), document.dump(size % 4 ? -1 : 2).size());
}
