#include "api/src/signature.hpp"

#include <array>

#include "tests/support/catch.hpp"

using namespace gantry::detail;

namespace {

struct Pair {
  float x, y;
};

/// Against a module that gives the same sizes, so that only the mangled name can tell.
template <class... Parameters>
bool fits(const std::string& mangled) {
  const std::array<gantry::backend::Parameter, sizeof...(Parameters)> declared{
      {{sizeof(Parameters)}...}};  // NOLINT(bugprone-sizeof-expression)
  const std::array<ParameterType, sizeof...(Parameters)> given{parameter_type<Parameters>()...};
  return !find_mismatch(Symbol(mangled), declared, given);
}

}  // namespace

TEST_CASE("a symbol gives its source name and parameter types", "[signature]") {
  const Symbol templated("_Z6reduceIfLi256EEvPKT_3MapIiS0_E");
  CHECK(templated.name == "reduce<float, 256>");
  CHECK(templated.parameter_types == std::vector<std::string>{"float const*", "Map<int, float>"});
  CHECK(templated.is_called("reduce< float,256 >"));
  CHECK_FALSE(templated.is_called("reduce"));
  CHECK(Symbol("_ZN12_GLOBAL__N_16hiddenEv").name == "hidden");
  CHECK(Symbol("_Z4nonev").parameter_types.empty());
  CHECK(Symbol("f").name == "f");  // On its own, "f" demangles to "float".
  CHECK(Symbol("_Zbroken").name == "_Zbroken");
}

TEST_CASE("built-in types must agree, however they are spelt", "[signature]") {
  CHECK(fits<long long>("_Z1kl"));
  CHECK_FALSE(fits<unsigned long>("_Z1kl"));
  CHECK_FALSE(fits<double>("_Z1kl"));
  CHECK_FALSE(fits<void*>("_Z1kl"));
  CHECK_FALSE(fits<bool>("_Z1kh"));
  CHECK(fits<Pair>("_Z1k6float2"));
  CHECK_FALSE(fits<float*>("_Z1k6float2"));
}

TEST_CASE("a pointer must agree in what it points to, and may not promise more than the kernel does", "[signature]") {
  CHECK(fits<const float*>("_Z1kPKf"));
  CHECK(fits<float*>("_Z1kPKf"));
  CHECK(fits<float*>("_Z1kPVf"));
  CHECK(fits<void*>("_Z1kPf"));
  CHECK(fits<int*>("_Z1kPv"));
  CHECK(fits<Pair*>("_Z1kP6float2"));
  CHECK(fits<float* const*>("_Z1kPKPf"));
  CHECK(fits<float*>("_Z1kPA4_f"));
  CHECK(fits<float*>("_Z1kI6TraitsEvNT_7pointerE"));
  CHECK_FALSE(fits<const float*>("_Z1kPf"));
  CHECK_FALSE(fits<int*>("_Z1kPf"));
  CHECK_FALSE(fits<float*>("_Z1kPPf"));
  CHECK_FALSE(fits<Pair>("_Z1kPf"));
}
