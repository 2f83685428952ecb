// Parses a document, copies it, walks it and prints it again.
#include "driver.h"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace json = boost::json;

static uint64_t weigh(const json::value &value) {
  uint64_t weight = static_cast<uint64_t>(value.kind());
  if (const json::object *object = value.if_object())
    for (const auto &member : *object)
      weight = mix(weight, weigh(member.value()));
  else if (const json::array *array = value.if_array())
    for (const json::value &element : *array)
      weight = mix(weight, weigh(element));
  return weight;
}

uint64_t process_line(const char *line, size_t size) {
  const json::value document = json::parse(json::string_view(line, size));
  json::value copy = document;
  copy.as_object()["weight"] = weigh(document);
  return mix(copy == document, json::serialize(copy).size());
}
