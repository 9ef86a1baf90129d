// Values of the IR in the words of the Python that made them.
#pragma once

#include "model/view.h"

typedef struct Namer Namer;

// `module` is one of the view's. Names are in the view's arena.
Namer *namer_new(KernelView *view, const MlirModule *module);

// The parameter or variable that holds the value, else an expression of those, such as
// "pid * stride". Broadcasts and casts are passed over. Where the IR records no names and the
// Python is not found, a value keeps its name in the IR, such as "%arg3".
Str name_value(Namer *namer, ValueId value);
// The expression that computes the value, even if a variable holds it.
Str name_expression(Namer *namer, ValueId value);
// Where the value is defined: for a parameter, that is the `def`.
Source name_source(Namer *namer, ValueId value);
// The value under any splats, broadcasts, new axes, integer casts and layout conversions.
ValueId value_unwrapped(const MlirModule *module, ValueId value);
// Whether the value is a parameter of a function.
bool value_is_parameter(const MlirModule *module, ValueId value);
