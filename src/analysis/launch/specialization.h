// What Triton fixed about a kernel's arguments when it compiled one variant.
#pragma once

#include "model/view.h"

// An argument, an item of a tuple, or an option such as num_warps.
typedef struct {
  Str name;     // "N", "strides[1]"
  Str constant; // as Python prints it; the zero Str if it is passed at run time
  bool is_option;
  // Of one that is passed:
  Str type;         // "*fp16", "i32"; empty if unknown
  bool is_multiple; // of 16: its value, or its address
  bool is_small;    // AMD's tensor within 2 GiB
  Figure example;   // an integer's value in the first launch
} Trait;

// Triton 3.1 and 3.2 list the positions that have each property; later ones do the reverse.
typedef enum { ATTRS_BY_POSITION, ATTRS_OF_3_1, ATTRS_OF_3_2 } AttrsForm;

typedef struct {
  Str function; // the hash of its source; empty if nothing was recorded
  VEC(Trait) traits;
  Map by_name;
  AttrsForm form;
  bool lists_all; // so that an argument without a trait is absent
} Specialization;

// Each is in `arena`, with no pointer into the view. This one is empty unless a trace recorded it.
Specialization specialization_recorded(Arena *arena, KernelView *view);
// The same, or else as much as the IR and the options show. Constants then show only in its "tile".
Specialization specialization_of(Arena *arena, KernelView *view);
// Only the constants and properties that the compiler was given, for a caller that knows the
// function's parameters.
Specialization specialization_given(Arena *arena, KernelView *view, StrVec parameters);

// NULL if there is none of that name.
const Trait *specialization_trait(const Specialization *specialization, Str name);
// A constant as a trace spells it, as Python does.
Str setting_as_python(Str value);
