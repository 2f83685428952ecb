// Indexes the words of log lines with the standard library's containers and algorithms.
#include "driver.h"

#include <algorithm>
#include <deque>
#include <map>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

uint64_t process_line(const char *line, size_t size) {
  static std::unordered_map<std::string, unsigned> counts;
  static std::deque<size_t> recent;
  std::vector<std::string> words(1);
  for (const char *at = line; at < line + size; at++) {
    if (*at == ' ' || *at == '/')
      words.emplace_back();
    else
      words.back().push_back(*at);
  }
  std::stable_sort(words.begin(), words.end());
  words.erase(std::unique(words.begin(), words.end()), words.end());

  std::map<size_t, std::vector<unsigned>> by_length;
  std::priority_queue<unsigned> commonest;
  for (const std::string &word : words) {
    commonest.push(++counts[word]);
    by_length[word.size()].push_back(counts[word]);
  }
  commonest.pop();
  recent.push_back(by_length.rbegin()->second.size() + commonest.top());
  if (recent.size() > 32)
    recent.pop_front();
  if (counts.size() > 4000)
    counts.clear();
  std::vector<size_t> ranked(recent.begin(), recent.end());
  std::sort(ranked.begin(), ranked.end(), [](size_t a, size_t b) { return a > b; });
  return ranked[ranked.size() / 2];
}
