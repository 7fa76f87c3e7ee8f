#include "tests/differential/program.hpp"

#include <cstring>

namespace differential {

static_assert(std::endian::native == std::endian::little);

Operand Operand::inverse() const {
  Operand opposite = *this;
  opposite.negated = !negated;
  opposite.text = negated ? text.substr(1) : '!' + text;
  return opposite;
}

std::string Program::text() const {
  std::string all;
  for (const Line& line : lines) all.append(line.text).push_back('\n');
  return all;
}

Bits read_bits(const Bytes& bytes, std::size_t offset, std::size_t size) {
  Bits value = 0;
  std::memcpy(&value, &bytes[offset], size);
  return value;
}

void write_bits(Bytes& bytes, std::size_t offset, std::size_t size, Bits value) {
  std::memcpy(&bytes[offset], &value, size);
}

}  // namespace differential
