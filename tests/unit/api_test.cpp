// What the public headers accept and refuse at compile time. Constants that do not fit are in tests/package, since
// only a failing compilation shows them.

#include <array>
#include <type_traits>
#include <vector>

#include <gantry/gantry.hpp>
#include <gantry/types.hpp>

#include "tests/support/catch.hpp"

using namespace gantry;

namespace {

template <class Parameter, class Given>
constexpr bool passes =
    requires(StreamRef stream, Kernel<void(Parameter)> kernel) { stream.launch(kernel, {}, std::declval<Given>()); };

template <class From, class To>
constexpr bool copies = requires(StreamRef stream) { stream.copy(std::declval<From>(), std::declval<To>()); };

template <class Range>
constexpr bool registers = requires(Device device) { device.register_host(std::declval<Range>()); };

template <class Value, class Given>
constexpr bool fills = requires(StreamRef stream, View<Value> view) { stream.fill(view, std::declval<Given>()); };

template <class Owner>
constexpr bool has_subspan = requires { std::declval<Owner>().subspan(1); };
template <class Owner>
constexpr bool has_as = requires { std::declval<Owner>().template as<char>(); };
template <class Owner>
constexpr bool has_mapped = requires { std::declval<Owner>().mapped(); };
template <class Owner>
constexpr bool has_box = requires { std::declval<Owner>().box({}, {}); };
template <class Owner>
constexpr bool can_be_pitched = requires { pitched(std::declval<Owner>(), {}); };
template <class Owner>
constexpr bool has_level = requires { std::declval<Owner>().level(0); };
template <class Owner>
constexpr bool has_variable = requires { std::declval<Owner>().template variable<int>(""); };

template <class Owner>
constexpr std::array views_of{has_subspan<Owner>, has_as<Owner>, has_mapped<Owner>, has_box<Owner>,
                              can_be_pitched<Owner>};

template <class Handle>
constexpr bool takes_zero = requires { Handle(0); };

template <class Pitched>
constexpr bool takes_braces = requires { Pitched(Device(), nullptr, {{2, 2}, {8}}); };

template <class... Types>
constexpr bool are_owners =
    ((std::is_nothrow_default_constructible_v<Types> && std::is_nothrow_move_assignable_v<Types> &&
      !std::is_copy_constructible_v<Types> && std::is_constructible_v<bool, Types>) &&
     ...);

}  // namespace

TEST_CASE("a pointer parameter takes device memory of its type or nullptr, and nothing else", "[api]") {
  STATIC_REQUIRE(passes<float*, Buffer<float>&>);
  STATIC_REQUIRE(passes<float*, const View<float>&>);
  STATIC_REQUIRE(passes<const float*, const Buffer<float>&>);
  STATIC_REQUIRE(passes<void*, Buffer<float>&>);
  STATIC_REQUIRE(passes<float*, std::nullptr_t>);
  STATIC_REQUIRE(!passes<float*, float*>);
  STATIC_REQUIRE(!passes<float*, const Buffer<float>&>);
  STATIC_REQUIRE(!passes<float*, View<const float>>);
  STATIC_REQUIRE(!passes<float*, Buffer<int>&>);
  STATIC_REQUIRE(!passes<float*, std::vector<float>&>);
  STATIC_REQUIRE(!passes<float*, PinnedBuffer<float>&>);
  STATIC_REQUIRE((passes<float*, PitchedBuffer<float>&> && passes<const float*, PitchedView<float>>));
  STATIC_REQUIRE((!passes<float*, const PitchedBuffer<float>&> && !passes<float*, PitchedSpan<float>>));
  STATIC_REQUIRE((!std::is_convertible_v<float*, KernelArgument> &&
                  !std::is_convertible_v<PitchedSpan<float>, KernelArgument> &&
                  !std::is_convertible_v<std::span<float>, KernelArgument>));
}

TEST_CASE("a scalar parameter takes what converts without loss", "[api]") {
  STATIC_REQUIRE(passes<double, float>);
  STATIC_REQUIRE(passes<long, unsigned>);
  STATIC_REQUIRE(!passes<int, float>);
  STATIC_REQUIRE(!passes<bool, int>);
  STATIC_REQUIRE(!passes<bool, Buffer<int>&>);
  STATIC_REQUIRE(!passes<long, float*>);
  STATIC_REQUIRE((passes<__half, __half> && passes<float, __half> && passes<float, __nv_bfloat16>));
  STATIC_REQUIRE((!passes<__half, float> && !passes<int, __half> && !passes<__nv_bfloat16, __half>));
  STATIC_REQUIRE((fills<__half, __half> && !fills<__half, double> && !fills<__nv_bfloat16, float>));
}

TEST_CASE("a copy needs one element type, and a target that can be written", "[api]") {
  STATIC_REQUIRE(copies<const std::vector<int>&, Buffer<int>&>);
  STATIC_REQUIRE(copies<View<const int>, std::array<int, 2>&>);
  STATIC_REQUIRE(copies<Buffer<int>, std::span<int>>);
  STATIC_REQUIRE(!copies<std::vector<float>&, Buffer<int>&>);
  STATIC_REQUIRE(!copies<Buffer<int>&, const std::vector<int>&>);
  STATIC_REQUIRE(!copies<Buffer<int>&, const Buffer<int>&>);
  STATIC_REQUIRE(!copies<int*, Buffer<int>&>);
}

TEST_CASE("owners move, and handles copy", "[api]") {
  STATIC_REQUIRE(
      are_owners<Stream, Event, Module, Graph, GraphExec, Buffer<int>, PinnedBuffer<int>, PitchedBuffer<int>>);
  STATIC_REQUIRE(std::is_trivially_copyable_v<Device> && std::is_trivially_copyable_v<StreamRef> &&
                 std::is_trivially_copyable_v<View<int>>);
  STATIC_REQUIRE(std::is_copy_assignable_v<Kernel<void()>> && std::is_nothrow_copy_constructible_v<Error>);
  STATIC_REQUIRE(Dim3(std::size_t{2}, short{3}) == Dim3(2, 3, 1));
}

TEST_CASE("a view or a reference cannot be made from a temporary owner", "[api]") {
  STATIC_REQUIRE(std::is_convertible_v<Buffer<int>&, View<int>> &&
                 std::is_convertible_v<Buffer<int>&, View<const int>>);
  STATIC_REQUIRE(std::is_convertible_v<const Stream&, StreamRef>);
  STATIC_REQUIRE(!std::is_convertible_v<Buffer<int>, View<int>> &&
                 !std::is_convertible_v<Buffer<int>, View<const int>>);
  STATIC_REQUIRE(!std::is_convertible_v<Stream, StreamRef> && !std::is_assignable_v<StreamRef&, Stream>);
  STATIC_REQUIRE((registers<std::vector<int>&> && registers<std::span<int>>));
  STATIC_REQUIRE((!registers<std::vector<int>> && !registers<const std::vector<int>&>));
  using Ways = std::array<bool, 5>;
  STATIC_REQUIRE(views_of<Buffer<int>&> == Ways{true, true, false, false, true});
  STATIC_REQUIRE(views_of<View<int>> == views_of<const Buffer<int>&>);
  STATIC_REQUIRE(views_of<PinnedBuffer<int>&> == Ways{false, false, true, false, true});
  STATIC_REQUIRE(views_of<PitchedBuffer<int>&> == Ways{false, false, false, true, false});
  STATIC_REQUIRE((views_of<Buffer<int>> == Ways{} && views_of<PinnedBuffer<int>> == Ways{}));
  STATIC_REQUIRE((views_of<PitchedBuffer<int>> == Ways{} && views_of<std::vector<int>> == Ways{}));
  STATIC_REQUIRE((has_level<TextureArray&> && has_box<TextureArray&> && has_variable<Module&>));
  STATIC_REQUIRE((!has_level<TextureArray> && !has_box<TextureArray> && !has_variable<Module>));
}

TEST_CASE("a device cannot be made from an ordinal", "[api]") {
  STATIC_REQUIRE((!takes_zero<Device> && takes_zero<const int*>));
}

TEST_CASE("only pitched makes a pitched view, so that each is checked", "[api]") {
  STATIC_REQUIRE(!takes_braces<PitchedView<int>>);
}
