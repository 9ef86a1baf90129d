#include "analysis/access/isa_widths.h"

#include "analysis/counts/profile.h"
#include "base/keyed.h"
#include "ir/asm.h"

static bool has_width(const IsaSite *site, uint32_t bits) {
  VEC_EACH (const uint32_t, known, &site->widths)
    if (*known == bits)
      return true;
  return false;
}

static IsaSite *add_width(Arena *arena, Keyed *sites, AccessKind kind, Source source,
                          uint32_t bits) {
  IsaSite *site = keyed_at(arena, sites, access_site_key(arena, kind, source), sizeof *site);
  if (bits && !has_width(site, bits))
    VEC_PUSH(arena, &site->widths, bits);
  return site;
}

static bool is_swap(Str mnemonic) {
  return str_contains(mnemonic, S(".cas")) || str_contains(mnemonic, S(".CAS")) ||
         str_contains(mnemonic, S("_cmpswap"));
}

static const void *find_sites(KernelView *view, Stage unused) {
  (void)unused;
  static const Stage preferred[] = {STAGE_AMDGCN, STAGE_PTX, STAGE_SASS};
  static const AccessKind kinds[MEMORY_KIND_COUNT] = {[MEMORY_LOAD] = ACCESS_LOAD,
                                                      [MEMORY_STORE] = ACCESS_STORE,
                                                      [MEMORY_ATOMIC] = ACCESS_ATOMIC,
                                                      [MEMORY_ASYNC_COPY] = ACCESS_LOAD};
  Arena *arena = view_arena(view);
  const StageCounts *counts = NULL;
  for (size_t i = 0; !counts && i < COUNT_OF(preferred); i++)
    counts = count_stage(view, preferred[i]);
  Keyed *sites = ARENA_NEW(arena, Keyed, 1);
  if (!counts)
    return sites;
  const SourceMap *map = view_map(view, counts->stage);
  VEC_EACH (const CountedOp, op, &counts->ops) {
    Source source = source_map_at(map, op->line);
    bool swaps = op->memory == MEMORY_ATOMIC && is_swap(op->name);
    if (op->memory && (op->bits || swaps) && source.count)
      add_width(arena, sites, kinds[op->memory], source, op->bits)->has_swap |= swaps;
  }
  return sites;
}

// An ISA may record less than the IR does: no callers, or no columns.
IsaSite isa_site(KernelView *view, const Access *access) {
  const Keyed *sites = view_fact(view, find_sites, STAGE_COUNT);
  if (!access->source.count || !sites->records.count)
    return (IsaSite){0};
  Frame line_only = {access->source.frames->file, access->source.frames->line, NO_COLUMN};
  const Source forms[] = {access->source, {access->source.frames, 1}, {&line_only, 1}};
  const IsaSite *site = NULL;
  for (size_t i = 0; !site && i < COUNT_OF(forms); i++)
    site = keyed_get(sites, access_site_key(view_arena(view), access->kind, forms[i]));
  return site ? *site : (IsaSite){0};
}

static const void *find_scalar_loads(KernelView *view, Stage stage) {
  static const Str words[] = {S_INIT("s_load_dword"), S_INIT("s_load_b32")};
  static const Str pairs[] = {S_INIT("s_load_dwordx2"), S_INIT("s_load_b64")};
  Keyed *sites = ARENA_NEW(view_arena(view), Keyed, 1);
  AsmReader reader = asm_reader(ISA_AMDGCN, view_text(view, stage));
  for (AsmStatement statement; asm_next(&reader, &statement);) {
    uint32_t bits = str_is_any(statement.name, words, COUNT_OF(words))   ? 32
                    : str_is_any(statement.name, pairs, COUNT_OF(pairs)) ? 64
                                                                         : 0;
    Source source = bits ? source_map_at(view_map(view, stage), statement.line) : (Source){0};
    if (source.count)
      add_width(view_arena(view), sites, ACCESS_LOAD, (Source){source.frames, 1}, bits);
  }
  return sites;
}

bool isa_has_scalar_load(KernelView *view, const Access *access) {
  if (access->form != ADDRESS_SCALAR || access->kind != ACCESS_LOAD || !access->source.count ||
      !kernel_has(view_kernel(view), STAGE_AMDGCN))
    return false;
  Str key = access_site_key(view_arena(view), ACCESS_LOAD, (Source){access->source.frames, 1});
  const IsaSite *site = keyed_get(view_fact(view, find_scalar_loads, STAGE_AMDGCN), key);
  return site && has_width(site, access->element_bits);
}
