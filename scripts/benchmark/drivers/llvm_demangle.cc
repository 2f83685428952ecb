// Demangles a symbol with the parser in LLVM's headers.
#include "driver.h"

#include <cstddef>
#include <llvm/Demangle/ItaniumDemangle.h>

using namespace llvm::itanium_demangle;

namespace {
class Arena {
  alignas(std::max_align_t) static inline char memory[1 << 22];
  size_t used = 0;

  void *allocate(size_t size) {
    void *block = memory + used;
    used += (size + 15) / 16 * 16;
    return block;
  }

public:
  void reset() { used = 0; }
  void *allocateNodeArray(size_t count) { return allocate(count * sizeof(Node *)); }
  template <typename T, typename... Arguments> T *makeNode(Arguments &&...arguments) {
    return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }
};
} // namespace

// The header declares this and leaves its definition to its user.
const char *llvm::itanium_demangle::parse_discriminator(const char *first, const char *last) {
  return last - first >= 2 && first[0] == '_' && std::isdigit(first[1]) ? first + 2 : first;
}

uint64_t process_line(const char *line, size_t size) {
  ManglingParser<Arena> parser(line, line + size);
  const Node *tree = parser.parse();
  if (!tree)
    return 0;
  OutputBuffer text(static_cast<char *>(std::malloc(1024)), 1024);
  tree->print(text);
  std::free(text.getBuffer());
  return text.getCurrentPosition();
}
