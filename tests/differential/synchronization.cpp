// Barriers and warp instructions, and exchanges through memory that are right only if those work.
#include "tests/differential/generator.hpp"

namespace differential {
namespace {

constexpr std::array warp_meetings{Meeting::all,       Meeting::any,       Meeting::uniform, Meeting::ballot,
                                   Meeting::match_any, Meeting::match_all, Meeting::up,      Meeting::down,
                                   Meeting::butterfly, Meeting::index,     Meeting::down,    Meeting::index};

/// By `Meeting`.
constexpr std::array<std::string_view, 12> warp_opcodes{"bar.warp.sync",      "",
                                                        "vote.sync.all.pred", "vote.sync.any.pred",
                                                        "vote.sync.uni.pred", "vote.sync.ballot.b32",
                                                        "match.any.sync",     "match.all.sync",
                                                        "shfl.sync.up.b32",   "shfl.sync.down.b32",
                                                        "shfl.sync.bfly.b32", "shfl.sync.idx.b32"};

bool is_match(Meeting meeting) { return meeting == Meeting::match_any || meeting == Meeting::match_all; }

}  // namespace

bool Generator::may_use_barrier(const Context& context) const {
  return features_.barriers && context.level >= (features_.skew ? Level::warp : Level::block);
}

/// Gives the reduction's result, if there is one.
Operand Generator::barrier_instruction() {
  const Meeting meeting = features_.skew || random_.chance(65)
                              ? barrier_kind_
                              : random_.pick({Meeting::sync, Meeting::count, Meeting::all, Meeting::any});
  if (meeting == Meeting::sync) {
    code_.emit({random_.chance(90) ? "bar.sync 0;" : "barrier.sync 0;", Action::barrier});
    return {};
  }
  // True for few threads, so that an `any` and an `all` can go both ways.
  const Operand offer = code_.op("setp.lt.u32", {hashed({}, Level::thread), meeting == Meeting::count ? 100 : 3});
  const Operand operand = meeting == Meeting::all ? offer.inverse() : offer;
  Operand result = code_.fresh(meeting == Meeting::count ? b32 : pred);
  const char* const name = meeting == Meeting::count ? "popc.u32" : meeting == Meeting::all ? "and.pred" : "or.pred";
  code_.emit({join("bar.red.", name, ' ', list({result, 0, operand}), ';'), Action::barrier, {result}, {operand}})
      .meeting = meeting;
  return result;
}

/// 0 or 4, and changed at each barrier. All threads have passed equally many, whichever instructions those were.
Operand Generator::side() {
  return once("side", [&] { return code_.op("mov.u32", {0}); });
}

void Generator::barrier(const Context& context) {
  if (frame_.is_kernel && random_.chance(60)) exchange(context, true);
  if (const Operand result = barrier_instruction()) deliver(result);
  if (!frame_.is_kernel) {
    // A function's barriers come in pairs, which leaves its caller's side right.
    barrier_instruction();
    return;
  }
  code_.set(side(), "xor.b32", {side(), 4});
  if (random_.chance(70)) exchange(context, false);
}

void Generator::exchange(const Context& context) { exchange(context, random_.chance(50)); }

/// Each thread has two words. Between two barriers it may write its own on one side, and read anyone's on the other.
void Generator::exchange(const Context& context, bool writes) {
  const Space space = random_.chance(75) ? Space::shared : Space::buffer;
  const unsigned threads = code_.program().block.size();
  const Operand own = once(join("own words", suffix(space)), [&] {
    prologue_needs_barrier_ = true;
    return own_part(space, 8).base;
  });
  if (writes) {
    code_.store({space, advance(own, side(), 1)}, u32, {pooled(b32)});
    return;
  }
  const Operand other = code_.op("rem.u32", {code_.op("mul.lo.s32", {hashed(context, Level::thread), 7}), threads});
  const Operand distance = code_.op("sub.s32", {other, thread_in_block()});
  Operand offset = code_.op("mad.lo.s32", {distance, 8, code_.op("xor.b32", {side(), 4})});
  if (own.type == b64) offset = code_.op("cvt.s64.s32", {offset});
  const Operand value = code_.load(u32, {space, code_.op(join("add.s", own.type.width), {own, offset})});
  observe(value);
  code_.set(pooled(b32), "add.s32", {value, pooled(b32)});
}

Operands Generator::meet(Meeting meeting, Operands operands, const Operand& mask) {
  Operands results;
  if (meeting != Meeting::sync) results.push_back(code_.fresh(meeting < Meeting::ballot ? pred : b32));
  if (meeting >= Meeting::match_all && random_.chance(50)) results.push_back(code_.fresh(pred));
  operands.push_back(mask);
  const std::string type = is_match(meeting) ? join(operands[0].type) : "";
  const std::string text = join(warp_opcodes.at(static_cast<std::size_t>(meeting)), type, ' ', list(results, "|"),
                                results.empty() ? "" : ", ", list(operands), ';');
  code_.emit({text, Action::warp, results, operands}).meeting = meeting;
  return results;
}

/// The lanes that may be read, or nothing if that is all 32.
Operand Generator::live_lanes(const Context& context) {
  if (context.level >= Level::warp && !features_.exits && code_.program().block.size() % 32 == 0) return {};
  return meet(Meeting::ballot, {code_.op("setp.lt.u32", {lane(), 32})}, context.mask)[0];
}

Operand Generator::if_live(const Operand& live, const Operand& source, const Operand& value, const Operand& otherwise) {
  const Operand bit = code_.op("and.b32", {code_.op("shf.r.wrap.b32", {live, live, source}), 1});
  return code_.op("selp.b32", {value, otherwise, code_.op("setp.ne.s32", {bit, 0})});
}

Operands Generator::warp_operands(Meeting meeting, const Operand& live, Type matched) {
  if (meeting <= Meeting::ballot) {
    const Operand offer = random_.chance(50) ? pooled(pred) : code_.op("setp.lt.u32", {hashed({}, Level::thread), 6});
    return {random_.chance(50) ? offer : offer.inverse()};
  }
  if (is_match(meeting)) {
    // Few bits, in either word, so that lanes agree.
    const Bits bits = Bits{random_.pick({0U, 1U, 1U, 7U})} << random_.below(matched.width - 2);
    const Operand few = code_.op(join("and", matched), {pooled(matched), immediate(matched, bits)});
    return {few};
  }
  const unsigned width = random_.pick({32U, 32U, 32U, 16U, 8U, 4U, 2U, 1U});
  const unsigned clamp = random_.chance(15) ? random_.below(32) : meeting == Meeting::up ? 0 : 31;
  Operand distance = random_.chance(60) ? Operand(random_.chance(60) ? 1U << random_.below(5) : random_.below(32))
                                        : code_.op("and.b32", {pooled(b32), random_.pick({7, 31, 255})});
  if (live && meeting == Meeting::index) {
    const Operand segment = code_.op("and.b32", {lane(), 32 - width});
    distance =
        if_live(live, code_.op("or.b32", {segment, code_.op("and.b32", {distance, width - 1})}), distance, lane());
  } else if (live) {
    const char* const step = meeting == Meeting::up ? "sub.s32" : meeting == Meeting::down ? "add.s32" : "xor.b32";
    distance = if_live(live, code_.op(step, {lane(), distance}), distance, 0);
  }
  return {pooled(b32), distance, (32 - width) << 8 | clamp};
}

void Generator::warp_operation(const Context& context) {
  const Meeting meeting = random_.pick(warp_meetings);
  const Operand live = meeting >= Meeting::up ? live_lanes(context) : Operand();
  const Operands operands = warp_operands(meeting, live, random_.pick({b32, b64}));
  for (const Operand& result : meet(meeting, operands, context.mask)) deliver(result);
}

void Generator::warp_exchange(const Context& context) {
  const Operand own = once("lane word", [&] { return own_part(Space::shared, 4).base; });
  const Operand live = live_lanes(context);
  Operand source = code_.op("and.b32", {pooled(b32), 31});
  if (live) source = if_live(live, source, source, lane());
  Operand offset = code_.op("shl.b32", {code_.op("sub.s32", {source, lane()}), 2});
  if (own.type == b64) offset = code_.op("cvt.s64.s32", {offset});
  code_.store({Space::shared, own}, u32, {pooled(b32)});
  meet(Meeting::sync, {}, context.mask);
  const Operand value = code_.load(u32, {Space::shared, code_.op(join("add.s", own.type.width), {own, offset})});
  meet(Meeting::sync, {}, context.mask);
  deliver(value);
}

/// From sm_70 on, lanes meet at different instructions of one kind that have one mask.
void Generator::in_both_arms(const Context& context) {
  const Meeting meeting = random_.chance(10) ? Meeting::sync : random_.pick(warp_meetings);
  const Type matched = random_.pick({b32, b64});
  const Operand live = meeting >= Meeting::up ? live_lanes(context) : Operand();
  const auto arm = [&] {
    if (random_.chance(60)) arithmetic(context);
    const Operands operands = meeting == Meeting::sync ? Operands() : warp_operands(meeting, live, matched);
    for (const Operand& result : meet(meeting, operands, context.mask)) deliver(result);
  };
  const std::size_t second = code_.new_label();
  const std::size_t end = code_.new_label();
  code_.branch_if(condition(context, Level::thread), second);
  arm();
  code_.branch(end);
  code_.place(second);
  arm();
  code_.place(end);
}

}  // namespace differential
