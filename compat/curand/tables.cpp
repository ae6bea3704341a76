// The version, and Sobol's tables, which are made on first use and kept.

#include <cstdlib>
#include <string_view>

#include "boundary.hpp"

using namespace kalta;
using curand::require;

random::Scramble curand::chosen_scramble() {
  const char* choice = std::getenv("KALTA_CURAND_SCRAMBLE");
  return choice != nullptr && std::string_view(choice) == "kalta" ? random::Scramble::kalta
                                                                  : random::Scramble::curand;
}

namespace {

/// The table that `make` gives for these arguments and the chosen scramble.
template <auto make, auto... arguments, class Row>
curandStatus_t give_table(Row** rows) noexcept {
  return curand::guarded([&] {
    require(rows != nullptr, CURAND_STATUS_OUT_OF_RANGE);
    static auto table = make(arguments..., {.scramble = curand::chosen_scramble()});
    *rows = reinterpret_cast<Row*>(table.data());
  });
}

template <auto make, random::DirectionVectorSet plain, random::DirectionVectorSet scrambled,
          class Row>
curandStatus_t give_vectors(Row** rows, curandDirectionVectorSet_t set) noexcept {
  if (set == static_cast<int>(plain)) return give_table<make, plain>(rows);
  if (set == static_cast<int>(scrambled)) return give_table<make, scrambled>(rows);
  return CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t give_number(int* to, int number) {
  if (to == nullptr) return CURAND_STATUS_OUT_OF_RANGE;
  *to = number;
  return CURAND_STATUS_SUCCESS;
}

}  // namespace

curandStatus_t curandGetVersion(int* version) { return give_number(version, CURAND_VERSION); }

curandStatus_t curandGetProperty(libraryPropertyType type, int* value) {
  switch (type) {
    case MAJOR_VERSION:
      return give_number(value, CURAND_VER_MAJOR);
    case MINOR_VERSION:
      return give_number(value, CURAND_VER_MINOR);
    case PATCH_LEVEL:
      return give_number(value, CURAND_VER_PATCH);
  }
  return CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t* vectors[],
                                           curandDirectionVectorSet_t set) {
  using enum random::DirectionVectorSet;
  return give_vectors<random::direction_vectors32, joe_kuo_32, scrambled_joe_kuo_32>(vectors, set);
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t* vectors[],
                                           curandDirectionVectorSet_t set) {
  using enum random::DirectionVectorSet;
  return give_vectors<random::direction_vectors64, joe_kuo_64, scrambled_joe_kuo_64>(vectors, set);
}

curandStatus_t curandGetScrambleConstants32(unsigned int** constants) {
  return give_table<random::scramble_constants32>(constants);
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return give_table<random::scramble_constants64>(constants);
}
