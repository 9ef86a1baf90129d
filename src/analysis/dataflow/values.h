// Where a value of the IR comes from. Any ValueId may be NO_INDEX.
#pragma once

#include "ir/typed.h"

// The kind of the op that has it as a result; OP_UNKNOWN for an argument.
OpKind value_made_by(const MlirModule *module, ValueId value);
// An operand of that op; NO_INDEX for an argument.
ValueId value_operand(const MlirModule *module, ValueId value, uint32_t index);

// Bounds a cycle of wrappers, which only malformed text holds.
enum { MAX_WRAPPERS = 32 };
// The operand of a splat, broadcast, new axis, cast or layout conversion; else NO_INDEX.
ValueId value_wrapped_by(const MlirModule *module, ValueId value);
// The value under all of those.
ValueId value_unwrapped(const MlirModule *module, ValueId value);
// The number of the constant under them.
Figure value_literal(const MlirModule *module, ValueId value);

// Whether it is a parameter of a function.
bool value_is_parameter(const MlirModule *module, ValueId value);
// Whether it counts the trips of an scf.for.
bool value_is_induction(const MlirModule *module, ValueId value);
// Whether a loop passes it from one trip to the next, or has it as a result.
bool value_is_loop_carried(const MlirModule *module, ValueId value);

// Its first result, or NO_INDEX.
ValueId op_result(const MlirModule *module, OpId op);
// Of that; the zero type if it has none.
const MlirType *op_result_type(const MlirModule *module, OpId op);
// Whether it is arithmetic on each element alone, through which a layout spreads.
bool op_is_elementwise(const MlirOp *op);
