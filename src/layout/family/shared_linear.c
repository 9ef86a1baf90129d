// A shared layout that lists its bases, for one shape.
#include "layout/family.h"

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  (void)fitting;
  attr_add_bases(attr, layout);
  return true;
}

const Family family_shared_linear = {
    .dialect = "ttg",
    .name = "shared_linear",
    .storage = IN_SHARED_MEMORY,
    .fields =
        (const FieldSpec[]){
            {"offset", FIELD_BASES, .required = true},
            {"block", FIELD_BASES, .hides_trivial = true},
            {"alignment", FIELD_SIZE, .after_braces = true},
            {0},
        },
    .build = build,
};
