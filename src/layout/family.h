// What the files of this folder share to define a family of layouts: its syntax as a table of
// fields, and a function that builds it. A new family is one such file and a row in family.c.
#pragma once

#include "layout/attr.h"

// Keeps the product of two fields far inside 64 bits.
#define MAX_FIELD_NUMBER (UINT64_C(1) << 31)

typedef enum {
  FIELD_NUMBER,  // 0 or more
  FIELD_COUNT,   // 1 or more
  FIELD_SIZE,    // a power of two
  FIELD_FLAG,    // true or false
  FIELD_WORD,    // such as f32
  FIELD_NUMBERS, // a list of any length
  FIELD_SIZES,   // a power of two for each axis
  FIELD_ORDER,   // each axis once
  FIELD_BASES,   // a list of coordinates
  FIELD_PARENT,  // another layout
  FIELD_GROUP,   // `{...}` around the fields marked `grouped`
} FieldKind;

typedef struct {
  const char *name;
  FieldKind kind;
  bool required;
  bool grouped;
  bool after_braces;
  bool tight;          // printed without spaces around `=`
  bool hides_trivial;  // not printed if it is 0, false, empty, or a list of ones
  bool describes_ctas; // not printed for a single CTA
  const char *assumed; // not printed if it has this value
  const char *shown;   // printed with this value if it is absent
} FieldSpec;

// How CTAs share a tensor. Triton 3.6 replaced the first three by the last.
#define CLUSTER_FIELDS                                                                             \
  {"CTAsPerCGA", FIELD_SIZES, .describes_ctas = true},                                             \
      {"CTASplitNum", FIELD_SIZES, .describes_ctas = true},                                        \
      {"CTAOrder", FIELD_ORDER, .describes_ctas = true}, {                                         \
    "CGALayout", FIELD_BASES, .hides_trivial = true                                                \
  }

typedef struct {
  Str text; // its value as written; the zero Str if it is absent
  bool present;
  VEC(uint64_t) numbers; // one for a number or a flag; for bases, `rank` for each
} Field;

typedef struct Family Family;

struct LayoutAttr {
  const Family *family;
  Str name; // as written, such as "#triton_gpu.blocked"
  unsigned rank;
  Field *fields; // parallel to the family's
  const LayoutAttr *parent;
  Pad pads[LAYOUT_MAX_PADS];
  unsigned pad_count;
  bool may_add_batch; // its text does not tell `rank` from one more
  bool shows_ctas;    // even a single one, because only those fields give the rank
};

// Where errors go.
typedef struct {
  Arena *arena;
  LayoutError *error;
} Reporter;

// What a layout is being built for.
typedef struct {
  Reporter *reporter;
  unsigned rank;
  uint64_t shape[LAYOUT_MAX_RANK]; // powers of two
  unsigned element_bits;           // 0 if unknown
} Fitting;

// One operand of a dot, whose result has the parent's layout.
typedef struct {
  bool is_a;
  unsigned k_axis, other_axis; // the summed axis, and M or N
  uint64_t k_width;            // 0 if it is not written
  AxisOrder order;             // K first
  Str text;
} Operand;

struct Family {
  const char *dialect, *name;
  const char *old_name; // to Triton 3.2
  Storage storage;
  const FieldSpec *fields; // in the order printed, ending with a zero row
  bool no_braces, has_pads;
  // Optional. Checks what the table cannot, and settles the rank and derived fields.
  bool (*finish)(Reporter *reporter, LayoutAttr *attr);
  // `*layout` begins empty, with its storage and rank set.
  bool (*build)(const Fitting *fitting, const LayoutAttr *attr, Layout *layout);
  // Optional. The same for `dot_op` with this parent.
  bool (*build_operand)(const Fitting *fitting, const LayoutAttr *parent, const Operand *operand,
                        Layout *layout);
};

extern const Family family_blocked, family_slice, family_dot_op, family_nvidia_mma, family_amd_mfma,
    family_amd_wmma, family_dpas, family_subgroup_2d_block, family_linear, family_generic_linear,
    family_swizzled_shared, family_amd_rotating_shared, family_nvmma_shared, family_padded_shared,
    family_shared_linear, family_partitioned_shared, family_tensor_memory,
    family_tensor_memory_scales;

// `name` is as written, with its `#`. NULL if there is none.
const Family *family_named(Str name);
// An attribute of that family, with no field present.
LayoutAttr *attr_new(Arena *arena, Str name);

// Records the error, and returns false.
bool report(Reporter *reporter, Str at, const char *format, ...) PRINTF_LIKE(3, 4);

// Fields. `name` must be one of the family's, but for attr_field, which then gives NULL.

Field *attr_field(const LayoutAttr *attr, const char *name);
uint64_t attr_number(const LayoutAttr *attr, const char *name, uint64_t fallback);
uint64_t attr_item(const LayoutAttr *attr, const char *name, unsigned index, uint64_t fallback);
// Appends to a field, which is then present.
void attr_add(Arena *arena, LayoutAttr *attr, const char *name, uint64_t number);
AxisOrder attr_order(const LayoutAttr *attr, const char *name);
// Adds the bases of each field that has the name of an input.
void attr_add_bases(const LayoutAttr *attr, Layout *layout);
// Reports any rank but 2, or 3 with a batch axis.
bool attr_is_matrix(Reporter *reporter, const LayoutAttr *attr);

// Building

// The last axis first.
AxisOrder row_major(unsigned rank);
// Steps along each axis in `order`, by the sizes in a field; it repeats instead along
// `shared_axis`.
void tile_by(Layout *layout, Input input, const LayoutAttr *attr, const char *sizes,
             AxisOrder order, unsigned shared_axis);
enum { NO_AXIS = LAYOUT_MAX_RANK };

// The part of the tensor that one CTA holds.
Fitting cta_part(const Fitting *fitting, const LayoutAttr *attr);
// Makes a tile cover that part, repeating it along the axes in `order` and wrapping around where it
// is too large, then adds the attribute's cluster. Along `shared_axis` CTAs repeat the data.
void fit_to_shape(const Fitting *fitting, const LayoutAttr *attr, AxisOrder order,
                  unsigned shared_axis, Layout *layout);
// Builds another attribute, such as a parent, for `fitting`.
bool build_attr(const Fitting *fitting, const LayoutAttr *attr, Layout *layout);

// nvmma_shared.c. The old `shared` attribute with hasLeadingOffset means the same.
enum { NVMMA_SWIZZLE_ROWS = 8 };
typedef struct {
  uint64_t swizzle_bytes, element_bits;
  bool transposed, fp4_padded;
} NvmmaFormat;

bool build_nvmma(const Fitting *fitting, const LayoutAttr *attr, NvmmaFormat format,
                 Layout *layout);
