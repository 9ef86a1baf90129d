#include "analysis/access/names/parameters.h"

#include "analysis/dataflow/flow.h"
#include "analysis/dataflow/values.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_loc.h"
#include "model/view_python.h"

// Python itself long allowed no more.
enum { MAX_PARAMETERS = 255 };
// Uses past this many add little evidence.
enum { MAX_USES = 4 };

// Up to 3.6, Triton places a binary op at its right operand.
static Use use_at(KernelView *view, const MlirModule *module, OpId op, bool is_last) {
  Source source = mlir_op_source(view_arena(view), module, op);
  Str line = source.count ? view_python_indented(view, &source.frames[source.count - 1]) : S("");
  int32_t column = is_last && source.count == 1 ? source.frames->column : NO_COLUMN;
  const PyToken *tokens = python_tokens(view_arena(view), line), *at = tokens;
  while (at->kind != PY_END && at->text.ptr - line.ptr != column)
    at++;
  return (Use){tokens, at, module->ops.items[op].kind == OP_MULI};
}

// The first few, for each of the function's `arguments`.
static UseVec *parameter_uses(KernelView *view, const MlirModule *module, OpId function,
                              IdRange arguments) {
  UseVec *uses = ARENA_NEW(view_arena(view), UseVec, arguments.count);
  for (OpId op = function + 1; op < module->ops.items[function].end; op++) {
    uint32_t count = module->ops.items[op].operands.count;
    for (uint32_t i = 0; i < count; i++) {
      uint32_t index = value_unwrapped(module, mlir_operand(module, op, i)) - arguments.first;
      if (index < arguments.count && uses[index].count < MAX_USES)
        VEC_PUSH(view_arena(view), &uses[index], use_at(view, module, op, i == 1 && count == 2));
    }
  }
  return uses;
}

static bool has_name(const PyToken *token, Str name) {
  while (token->kind != PY_END && (!str_eq(token->text, name) || py_is(token - 1, ".")))
    token++;
  return token->kind != PY_END;
}

static int evidence(const UseVec *uses, Str name) {
  int total = 0;
  VEC_EACH (const Use, use, uses)
    total += has_name(use->line, name) + 2 * str_eq(use->at_column->text, name);
  return total;
}

// The IR drops constexpr parameters and those that were passed as 1 or None, and does not say
// which. The rest keep their order, and each must be written on the lines that use it.
// best[i][skipped] is the most evidence for arguments i onwards, once `skipped` names are dropped.
static void align(Arena *arena, const StrVec *written, const UseVec *uses, uint32_t count,
                  Str *names) {
  size_t slack = written->count - count, width = slack + 2;
  int *best = ARENA_NEW(arena, int, (count + 1) * width);
  for (size_t i = count; i-- > 0;)
    for (size_t skipped = slack + 1; skipped-- > 0;) {
      int taken = evidence(&uses[i], written->items[i + skipped]) + best[(i + 1) * width + skipped];
      best[i * width + skipped] = MAX(taken, best[i * width + skipped + 1]);
    }
  for (size_t i = 0, skipped = 0; i < count; i++) {
    int own;
    while ((own = evidence(&uses[i], written->items[i + skipped])) +
               best[(i + 1) * width + skipped] <
           best[i * width + skipped])
      skipped++;
    if (own || !slack)
      names[i] = written->items[i + skipped];
  }
}

// A trace lists all of the kernel's arguments, and says which were constants.
static StrVec as_launched(KernelView *view) {
  const Launches *launches = view_launch_sample(view);
  const Json *constants = json_get(view_metadata(view), "src_constants");
  StrVec passed = {0};
  for (uint32_t i = 0; launches->count && i < launches->items->arguments.count; i++)
    if (!json_get(constants, arena_printf(view_arena(view), "(%u,)", i).ptr))
      VEC_PUSH(view_arena(view), &passed, launches->items->arguments.items[i].name);
  return passed;
}

// A tuple's type is the list of its members'. The parser bounds the depth.
// NOLINTNEXTLINE(misc-no-recursion)
static void add_leaves(KernelView *view, StrVec *paths, Str path, const Json *type) {
  Arena *arena = view_arena(view);
  if (type->kind != JSON_ARRAY) {
    if (!str_starts(json_text(arena, type), S("constexpr")))
      VEC_PUSH(arena, paths, path);
    return;
  }
  const Launches *launches = view_launch_sample(view); // which know a named tuple's fields
  const Json *fields =
      launches->count ? json_get(launch_member(launches->items, path).info, "fields") : NULL;
  const Json *field = fields ? fields->first : NULL;
  uint32_t index = 0;
  JSON_EACH (member, type) {
    Str name = field ? json_text(arena, field) : (Str){0};
    add_leaves(view, paths,
               name.len ? arena_printf(arena, "%.*s.%.*s", STR_ARG(path), STR_ARG(name))
                        : arena_printf(arena, "%.*s[%u]", STR_ARG(path), index),
               member);
    index++;
    field = field ? field->next : NULL;
  }
}

// A capture records the kernel's signature, in which each member that is no constant is one
// parameter. Empty without a tuple.
static StrVec as_in_signature(KernelView *view) {
  const Json *signature = json_get(view_metadata(view), "src_signature");
  StrVec paths = {0};
  bool has_tuple = false;
  JSON_EACH (type, signature)
    has_tuple |= type->kind == JSON_ARRAY;
  if (has_tuple)
    JSON_EACH (type, signature)
      add_leaves(view, &paths, json_key_text(view_arena(view), type), type);
  return paths;
}

void parameters_name(KernelView *view, const MlirModule *module, OpId function, Str *names) {
  Arena *arena = view_arena(view);
  IdRange arguments = region_arguments(module, function, 0);
  bool is_recorded = false;
  for (uint32_t i = 0; i < arguments.count; i++)
    is_recorded |= names[i].len > 0;
  StrVec listed = {0};
  if (str_eq(mlir_op_symbol(arena, module, function), view_kernel(view)->name))
    listed = is_recorded ? as_in_signature(view) : as_launched(view);
  // A tensor descriptor is several parameters, and then the counts differ. A signature that was
  // written by hand may be in another order.
  bool agrees = listed.count && listed.count == arguments.count;
  for (uint32_t i = 0; agrees && is_recorded && i < listed.count; i++)
    agrees = str_eq(member_root(names[i]), member_root(listed.items[i]));
  if (agrees) {
    memcpy(names, listed.items, listed.count * sizeof *names);
  } else if (is_recorded) {
    tuples_name_members(arena, module, arguments, parameter_uses(view, module, function, arguments),
                        names);
  } else {
    Source source = mlir_op_source(arena, module, function);
    listed = source.count ? view_python_parameters(view, source.frames) : (StrVec){0};
    if (listed.count >= arguments.count && listed.count <= MAX_PARAMETERS)
      align(arena, &listed, parameter_uses(view, module, function, arguments), arguments.count,
            names);
  }
}
