// What tells a variant from the others of its kernel.
#include "analysis/counts/config.h"
#include "analysis/launch/program.h"
#include "analysis/scorecard/launches.h"
#include "diff/text.h"
#include "ir/mlir_attr.h"
#include "model/provenance.h"

// Of a signature or of the constants, in a baseline.
enum { MAX_WORDS_BYTES = 320 };

Toolchain toolchain_of(Arena *arena, KernelView *view) {
  const KernelProvenance *provenance = view_provenance(view);
  return (Toolchain){view_kernel(view)->triton_version, arena_str(arena, provenance->llvm_version),
                     arena_str(arena, provenance->ptxas_version)};
}

static void add_change(Arena *arena, StrVec *changes, Str name, Str from, Str to) {
  if (from.len && to.len && !str_eq(from, to))
    VEC_PUSH(arena, changes,
             arena_printf(arena, "%.*s %.*s to %.*s", STR_ARG(name), STR_ARG(from), STR_ARG(to)));
}

Str toolchain_change_text(Arena *arena, Toolchain from, Toolchain to) {
  StrVec changes = {0};
  add_change(arena, &changes, S("Triton"), from.triton, to.triton);
  add_change(arena, &changes, S("LLVM"), from.llvm, to.llvm);
  add_change(arena, &changes, S("ptxas"), from.ptxas, to.ptxas);
  return strs_join(arena, changes, ", ");
}

static void add_option(Arena *arena, StrVec *changes, const char *name, Figure from, Figure to) {
  if (from.known && to.known && from.value != to.value)
    VEC_PUSH(
        arena, changes,
        arena_printf(arena, "%s %lld to %lld", name, (long long)from.value, (long long)to.value));
}

// Of two signatures. The first argument whose type differs stands for the others.
static void add_type(Arena *arena, StrVec *changes, Str olds, Str news) {
  uint32_t known = changes->count;
  if (str_count_char(olds, ' ') == str_count_char(news, ' '))
    for (Str was, now;
         changes->count == known && str_next(&olds, ' ', &was) && str_next(&news, ' ', &now);)
      if (str_eat(&was, S("*")) && str_eat(&now, S("*")))
        add_change(arena, changes, S("element type"), str_before(was, ':'), str_before(now, ':'));
}

Str settings_change_text(Arena *arena, const Scorecard *from, const Scorecard *to) {
  enum { MAX_SHOWN = 4 };
  const Kernel *a = from->kernel, *b = to->kernel;
  StrVec changes = {0};
  add_change(arena, &changes, S("target"), a->target.arch, b->target.arch);
  add_option(arena, &changes, "num_warps", a->num_warps, b->num_warps);
  add_option(arena, &changes, "num_stages", a->num_stages, b->num_stages);
  add_option(arena, &changes, "num_ctas", a->num_ctas, b->num_ctas);
  add_type(arena, &changes, from->signature, to->signature);
  uint32_t options = changes.count;
  for (Str news = to->constants, now; str_next(&news, ' ', &now);)
    for (Str olds = from->constants, was; str_next(&olds, ' ', &was);)
      if (str_eq(str_before(was, '='), str_before(now, '=')) && !str_starts(now, S("...")))
        add_change(arena, &changes, str_before(now, '='), str_after(was, S("=")),
                   str_after(now, S("=")));
  if (changes.count == options)
    add_change(arena, &changes, S("tile"), from->tile, to->tile);
  Str shown = strs_join(arena, (StrVec){changes.items, MIN(changes.count, MAX_SHOWN)}, ", ");
  return changes.count <= MAX_SHOWN
             ? shown
             : arena_printf(arena, "%s and %u more", shown.ptr, changes.count - MAX_SHOWN);
}

static void add_word(Buf *words, Str text) {
  for (size_t i = 0; i < text.len; i++)
    if (!char_is_space(text.ptr[i]))
      buf_add_char(words, text.ptr[i]);
}

// A hash stands for the words that do not fit.
static Str finish_words(Arena *arena, Buf *words) {
  Str all = buf_finish(words, arena);
  if (all.len <= MAX_WORDS_BYTES)
    return all;
  size_t cut = str_find_last_char(str_head(all, MAX_WORDS_BYTES), ' ');
  Str head = str_head(all, cut == STR_NONE ? 0 : cut + 1);
  return arena_printf(arena, "%.*s...=%08x", STR_ARG(head),
                      (unsigned)str_hash(str_drop(all, head.len)));
}

static Str signature_of(Arena *arena, const MlirModule *module) {
  OpId function = module ? launched_function(module) : NO_INDEX;
  BlockId entry = function == NO_INDEX ? NO_INDEX : mlir_entry_block(module, function, 0);
  IdRange arguments = entry == NO_INDEX ? (IdRange){0} : module->blocks.items[entry].arguments;
  Buf words = {0};
  for (ValueId value = arguments.first; value < arguments.first + arguments.count; value++) {
    Str type = mlir_split_declaration(module->values.items[value].declaration).type;
    Str pointee = mlir_pointee(type);
    Figure alignment = mlir_attr_int(mlir_argument_attr(module, value, S("tt.divisibility")));
    buf_item(&words, " ", "%s", pointee.len ? "*" : "");
    add_word(&words, pointee.len ? pointee : type);
    if (alignment.known)
      buf_printf(&words, ":%lld", (long long)alignment.value);
    if (mlir_argument_attr(module, value, S("tt.pointer_range")).len)
      buf_add(&words, S(":s"));
  }
  return finish_words(arena, &words);
}

static Str constants_of(Arena *arena, KernelView *view) {
  Constants constants = config_constants(view);
  Buf words = {0};
  VEC_EACH (const Constant, constant, &constants) {
    // A value such as a function prints with its address, or with its file.
    bool is_plain = str_find_char(constant->value, '/') == STR_NONE &&
                    !str_contains(constant->value, S(" at 0x"));
    Str function = str_after(constant->value, S("JITFunction("));
    buf_item(&words, " ", "%.*s=", STR_ARG(constant->name));
    add_word(&words, !is_plain      ? S("?")
                     : function.len ? str_before(str_after(function, S(":")), ')')
                                    : constant->value);
  }
  return finish_words(arena, &words);
}

Scorecard scorecard_identity(Arena *arena, KernelView *view, bool wants_times) {
  const Kernel *kernel = view_kernel(view);
  const MlirModule *ttir = view_module(view, STAGE_TTIR);
  Scorecard card = {
      .kernel = kernel,
      .tile = arena_str(arena, config_tile(view)),
      .signature = signature_of(arena, ttir ? ttir : view_module(view, STAGE_TTGIR)),
      .constants = constants_of(arena, view),
      .program = ttir ? diff_prepare_module(view_arena(view), ttir)->meaning : 0,
      .toolchain = toolchain_of(arena, view),
  };
  score_launches(arena, view, wants_times, &card);
  return card;
}
