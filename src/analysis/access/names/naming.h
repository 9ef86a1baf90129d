// Values of the IR in the words of the Python that made them.
#pragma once

#include "model/view.h"

typedef struct Namer Namer;

// Of a stage that has a module. It is kept on the view, and names are in the view's arena.
Namer *view_namer(KernelView *view, Stage stage);

// The parameter or variable that holds the value, else an expression of those, such as
// "pid * stride". Broadcasts and casts are passed over. Where the IR records no names and the
// Python is not found, a value keeps its name in the IR, such as "%arg3". It ends in NUL.
Str name_value(Namer *namer, ValueId value);
// The same for a function's parameter, but empty where its name is unknown.
Str name_of_parameter(Namer *namer, ValueId value);
// name_value in brackets if it has an operator.
Str name_factor(Namer *namer, ValueId value);
// Whether name_value gives a parameter or a variable.
bool name_is_variable(Namer *namer, ValueId value);
// The expression that computes the value, even if a variable holds it.
Str name_expression(Namer *namer, ValueId value);
// Where the value is defined: for a parameter, that is the `def`.
Source name_source(Namer *namer, ValueId value);
