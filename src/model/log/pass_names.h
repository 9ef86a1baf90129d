// What irlens knows about particular passes. Any other pass is read and shown all the same.
#pragma once

#include "base/str.h"

// The flag of a pass in LLVM's new pass manager, whose dumps give only its class. Empty if unknown.
Str llvm_pass_argument(Str name);
// Whether it only tidies up: canonicalize, CSE, DCE and the like.
bool pass_name_is_cleanup(Str argument_or_name);
// Whether it runs the canonicalizer on functions as it goes.
bool pass_name_is_inliner(Str argument_or_name);
