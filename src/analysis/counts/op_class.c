#include "analysis/counts/op_class.h"

// clang-format off
static const OpClass ttgir_classes[] = {
  {"load", "global loads", MEMORY_LOAD, .role = ROLE_LOAD},
  {"store", "global stores", MEMORY_STORE, .role = ROLE_STORE},
  {"atomic", "global atomics", MEMORY_ATOMIC, .role = ROLE_ATOMIC},
  {"buffer_load", "buffer loads", MEMORY_LOAD, .is_buffer = true, .role = ROLE_BUFFER_LOAD},
  {"buffer_store", "buffer stores", MEMORY_STORE, .is_buffer = true, .role = ROLE_BUFFER_STORE},
  {"buffer_atomic", "buffer atomics", MEMORY_ATOMIC, .is_buffer = true, .role = ROLE_BUFFER_ATOMIC},
  {"buffer_load_to_local", "buffer loads to shared", MEMORY_ASYNC_COPY, .is_buffer = true, .role = ROLE_BUFFER_LOAD_TO_LOCAL},
  {"async_copy", "async copies", MEMORY_ASYNC_COPY, .role = ROLE_ASYNC_COPY},
  {"tma_load", "TMA loads", .role = ROLE_TMA_LOAD},
  {"tma_store", "TMA stores", .role = ROLE_TMA_STORE},
  {"convert_layout", "layout conversions", .role = ROLE_CONVERT_LAYOUT},
  {"tma_gather", "TMA gathers", .is_extra = true, .role = ROLE_TMA_GATHER},
  {"tma_scatter", "TMA scatters and reductions", .is_extra = true, .role = ROLE_TMA_SCATTER},
  {"async_store", "async stores", .is_extra = true, .role = ROLE_ASYNC_STORE},
  {"descriptor_load", "descriptor loads", .is_extra = true, .role = ROLE_DESCRIPTOR_LOAD},
  {"descriptor_store", "descriptor stores", .is_extra = true, .role = ROLE_DESCRIPTOR_STORE},
  {"prefetch", "prefetches", .is_extra = true, .role = ROLE_PREFETCH},
  {"local_alloc", "shared allocations", .is_extra = true, .role = ROLE_LOCAL_ALLOC},
  {"local_load", "shared loads", .is_extra = true, .role = ROLE_LOCAL_LOAD},
  {"local_store", "shared stores", .is_extra = true, .role = ROLE_LOCAL_STORE},
  {"dot", "dots", .is_extra = true, .role = ROLE_DOT},
};

static const OpClass amdgcn_classes[] = {
  {"global_load", "global loads", MEMORY_LOAD, .has_width = true, .heads = {"global_load_", "cluster_load_"}},
  {"global_store", "global stores", MEMORY_STORE, .has_width = true, .heads = {"global_store_"}},
  {"global_atomic", "global atomics", MEMORY_ATOMIC, .has_width = true, .heads = {"global_atomic_"}},
  {"buffer_load", "buffer loads", MEMORY_LOAD, .is_buffer = true, .has_width = true, .heads = {"buffer_load_"}},
  {"buffer_store", "buffer stores", MEMORY_STORE, .is_buffer = true, .has_width = true, .heads = {"buffer_store_"}},
  {"buffer_atomic", "buffer atomics", MEMORY_ATOMIC, .is_buffer = true, .has_width = true, .heads = {"buffer_atomic_"}},
  {"tensor_load", "TDM loads", .is_extra = true, .heads = {"tensor_load_"}},
  {"tensor_store", "TDM stores", .is_extra = true, .heads = {"tensor_store_"}},
  {"flat_load", "flat loads", MEMORY_LOAD, .has_width = true, .heads = {"flat_load_"}},
  {"flat_store", "flat stores", MEMORY_STORE, .has_width = true, .heads = {"flat_store_"}},
  {"flat_atomic", "flat atomics", MEMORY_ATOMIC, .has_width = true, .heads = {"flat_atomic_"}},
  {"scratch_load", "scratch loads", .has_width = true, .heads = {"scratch_load_"}},
  {"scratch_store", "scratch stores", .has_width = true, .heads = {"scratch_store_"}},
  {"ds_read", "shared loads", .is_extra = true, .has_width = true,
   .heads = {"ds_read_", "ds_read2*", "ds_load_"}},
  {"ds_write", "shared stores", .is_extra = true, .has_width = true,
   .heads = {"ds_write_", "ds_write2*", "ds_store_"}},
  {"ds_atomic", "shared atomics", .is_extra = true, .has_width = true,
   .heads = {"ds_add_", "ds_pk_add_", "ds_sub_", "ds_rsub_", "ds_inc_", "ds_dec_", "ds_min_",
             "ds_max_", "ds_and_", "ds_or_", "ds_xor_", "ds_cmpst*", "ds_wrxchg*",
             "ds_storexchg_"}},
  {"mma", "matrix instructions", .is_extra = true, .heads = {"v_mfma_", "v_wmma_", "v_smfmac_", "v_swmmac_"}},
  {"barrier", "barriers", .is_extra = true, .heads = {"s_barrier", "s_barrier_wait"}},
};

static const OpClass ptx_classes[] = {
  {"ld.global", "global loads", MEMORY_LOAD, .has_width = true, .heads = {"ld"}, .part = "global"},
  {"st.global", "global stores", MEMORY_STORE, .has_width = true, .heads = {"st"}, .part = "global"},
  {"atom.global", "global atomics", MEMORY_ATOMIC, .has_width = true,
   .heads = {"atom", "red"}, .part = "global"},
  {"cp.async", "async copies", MEMORY_ASYNC_COPY, .has_width = true, .heads = {"cp.async.ca", "cp.async.cg"}},
  {"cp.async.bulk.tensor", "TMA copies", .heads = {"cp.async.bulk.tensor"}},
  {"cp.reduce.async.bulk.tensor", "TMA reductions", .is_extra = true, .heads = {"cp.reduce.async.bulk.tensor"}},
  {"ld.local", "stack loads", .is_extra = true, .has_width = true, .heads = {"ld"}, .part = "local"},
  {"st.local", "stack stores", .is_extra = true, .has_width = true, .heads = {"st"}, .part = "local"},
  {"ld.shared", "shared loads", .is_extra = true, .has_width = true, .heads = {"ld"}, .part = "shared"},
  {"st.shared", "shared stores", .is_extra = true, .has_width = true, .heads = {"st"}, .part = "shared"},
  {"atom.shared", "shared atomics", .is_extra = true, .has_width = true,
   .heads = {"atom", "red"}, .part = "shared"},
  {"ldmatrix", "shared matrix loads", .is_extra = true, .heads = {"ldmatrix"}},
  {"stmatrix", "shared matrix stores", .is_extra = true, .heads = {"stmatrix"}},
  {"mma", "matrix instructions", .is_extra = true,
   .heads = {"mma", "wmma.mma", "wgmma.mma_async", "tcgen05.mma"}},
  {"barrier", "barriers", .is_extra = true, .heads = {"bar.sync", "barrier.sync"}},
};

static const OpClass sass_classes[] = {
  {"LDG", "global loads", MEMORY_LOAD, .has_width = true, .heads = {"LDG"}},
  {"STG", "global stores", MEMORY_STORE, .has_width = true, .heads = {"STG"}},
  {"ATOMG", "global atomics", MEMORY_ATOMIC, .is_extra = true, .has_width = true,
   .heads = {"ATOMG", "REDG", "RED"}},
  {"LDGSTS", "async copies", MEMORY_ASYNC_COPY, .has_width = true, .heads = {"LDGSTS"}},
  {"LDL", "stack loads", .has_width = true, .heads = {"LDL"}},
  {"STL", "stack stores", .has_width = true, .heads = {"STL"}},
  {"UTMALDG", "TMA loads", .heads = {"UTMALDG"}},
  {"UTMASTG", "TMA stores", .heads = {"UTMASTG"}},
  {"UTMAREDG", "TMA reductions", .is_extra = true, .heads = {"UTMAREDG"}},
  {"LDS", "shared loads", .is_extra = true, .has_width = true, .heads = {"LDS"}},
  {"STS", "shared stores", .is_extra = true, .has_width = true, .heads = {"STS"}},
  {"ATOMS", "shared atomics", .is_extra = true, .has_width = true, .heads = {"ATOMS"}},
  {"LDSM", "shared matrix loads", .is_extra = true, .heads = {"LDSM"}},
  {"STSM", "shared matrix stores", .is_extra = true, .heads = {"STSM"}},
  {"mma", "matrix instructions", .is_extra = true,
   .heads = {"HMMA", "IMMA", "DMMA", "BMMA", "QMMA", "OMMA", "HGMMA", "IGMMA", "QGMMA", "BGMMA",
             "UTCHMMA", "UTCIMMA", "UTCQMMA", "UTCOMMA"}},
  {"BAR", "barriers", .is_extra = true, .heads = {"BAR"}},
};
// clang-format on

_Static_assert(COUNT_OF(ttgir_classes) <= OP_CLASS_MAX, "the longest table must fit");

const char *memory_kind_key(MemoryKind kind) {
  static const char *const keys[MEMORY_KIND_COUNT] = {NULL, "load", "store", "atomic",
                                                      "async_copy"};
  return keys[kind];
}

OpClasses op_classes(Stage stage) {
  static const OpClasses tables[STAGE_COUNT] = {
      [STAGE_TTGIR] = {ttgir_classes, COUNT_OF(ttgir_classes)},
      [STAGE_AMDGCN] = {amdgcn_classes, COUNT_OF(amdgcn_classes)},
      [STAGE_PTX] = {ptx_classes, COUNT_OF(ptx_classes)},
      [STAGE_SASS] = {sass_classes, COUNT_OF(sass_classes)},
  };
  return tables[stage];
}

const OpClass *op_class_of_role(OpRole role) {
  for (size_t i = 0; role != ROLE_NONE && i < COUNT_OF(ttgir_classes); i++)
    if (ttgir_classes[i].role == role)
      return &ttgir_classes[i];
  return NULL;
}

static bool has_head(Str mnemonic, Str head) {
  char last = head.ptr[head.len - 1];
  if (last == '*' || last == '_')
    return str_starts(mnemonic, str_head(head, head.len - (last == '*')));
  return str_starts(mnemonic, head) && (mnemonic.len == head.len || mnemonic.ptr[head.len] == '.');
}

// "shared::cta" is the part "shared".
static bool has_part(Str mnemonic, Str wanted) {
  for (Str part; str_next(&mnemonic, '.', &part);)
    if (str_eq(str_before(part, ':'), wanted))
      return true;
  return false;
}

const OpClass *op_class_of_mnemonic(OpClasses classes, Str mnemonic) {
  for (const OpClass *each = classes.items; each < classes.items + classes.count; each++)
    for (size_t i = 0; each->heads[i]; i++)
      if (each->heads[i][0] == mnemonic.ptr[0] && has_head(mnemonic, str_of(each->heads[i])) &&
          (!each->part || has_part(mnemonic, str_of(each->part))))
        return each;
  return NULL;
}
