// Matches text against LLVM FileCheck directives: CHECK, -LABEL, -NEXT, -SAME, -NOT, -DAG and
// -COUNT-n, with {{regex}}, [[NAME:regex]] and [[NAME]].
#pragma once

#include "base/vec.h"

// The lines of `script` that are directives.
StrVec filecheck_directives(Arena *arena, Str script);
// Why a directive cannot be used; the zero Str if it can.
Str filecheck_fault(Arena *arena, Str line);
// The first directive that fails; the zero Str if all hold. None may have a fault.
Str filecheck_run(Arena *arena, const StrVec *directives, Str text);

// Group number `group` of the first match of a Python regular expression, as far as POSIX can say
// it. The zero Str if there is no match.
Str regex_group(Arena *arena, Str pattern, uint32_t group, Str text);
