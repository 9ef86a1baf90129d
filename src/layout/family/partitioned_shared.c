// A tensor cut into equal pieces along one axis, which are dealt out in turn to separate buffers.
#include "layout/family.h"

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  if (attr->parent->family->storage != IN_SHARED_MEMORY)
    return report(reporter, attr_field(attr, "partitionLayout")->text, "expected a shared layout");
  attr->rank = attr->parent->rank;
  return attr_number(attr, "partitionDim", 0) < attr->rank ||
         report(reporter, attr_field(attr, "partitionDim")->text, "the layout has axes 0 to %u",
                attr->rank - 1);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  unsigned axis = (unsigned)attr_number(attr, "partitionDim", 0);
  uint64_t partitions = attr_number(attr, "numPartitions", 1);
  uint64_t groups = attr_number(attr, "numGroups", 1);
  Fitting piece = *fitting;
  piece.shape[axis] /= partitions * groups;
  if (!piece.shape[axis])
    return report(fitting->reporter, attr->name, "axis %u has fewer elements than pieces", axis);
  if (!build_attr(&piece, attr->parent, layout))
    return false;
  layout_step(layout, INPUT_PARTITION, axis, partitions);
  layout_step(layout, INPUT_OFFSET, axis, groups);
  return true;
}

const Family family_partitioned_shared = {
    .dialect = "ttg",
    .name = "partitioned_shared",
    .storage = IN_SHARED_MEMORY,
    .fields =
        (const FieldSpec[]){
            {"numPartitions", FIELD_SIZE, .required = true},
            {"numGroups", FIELD_SIZE, .required = true},
            {"partitionDim", FIELD_NUMBER, .required = true},
            {"partitionLayout", FIELD_PARENT, .required = true},
            {0},
        },
    .finish = finish,
    .build = build,
};
