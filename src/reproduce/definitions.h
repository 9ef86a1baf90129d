// Gathers a kernel's source with all that it needs: helpers, constants and imports, from any file.
//
// Nothing else of those files is copied. Imports are kept only for Triton, TorchInductor's helpers,
// `torch` and `math`; what comes from any other module is copied in.
#pragma once

#include "analysis/launch/specialization.h"
#include "base/keyed.h"
#include "python/module.h"
#include "reproduce/origin.h"

// Where a name was defined.
typedef struct {
  const PythonModule *module;
  const Binding *binding; // NULL if it was not found
  const Json *record;     // what `irlens run` saw it to be; NULL where only the source tells
} Found;

// A name in a definition's text that means something else in the script, because two files use it.
typedef struct {
  Str from, to;
} Rename;

typedef VEC(Rename) Renames;

// A function of the script, and where it began in the program.
typedef struct {
  Str name, path;
  int64_t line;
} Place;

// All of it is in the view's arena.
typedef struct {
  Found kernel;      // it has no binding if its source is not at hand
  Str kernel_name;   // in the script
  Interner imports;  // statements
  StrVec parts;      // each follows those that it needs
  VEC(Place) places; // of the functions among them
  bool has_scopes;   // a part uses `_seeing`
  Interner problems; // why the script may not compile to the recorded hash

  KernelView *view;
  Arena *arena;
  const Json *metadata;
  Origin origin;
  Parameters parameters; // of the kernel
  Specialization given;  // by their names

  StrVec paths;    // that locations name
  Interner files;  // that functions were copied from
  Keyed owners;    // of Str: what each name that the script defines stands for
  Interner copied; // owners
  Renames kernel_renames;
  StrVec lost_defaults; // the texts of those of the kernel's that name what is not at hand
  Interner links;       // statements that give a definition another name
} Definitions;

// Finds the kernel, and adds what it needs.
Definitions *definitions_of(KernelView *view);
// Adds a function that is passed as an argument, of which `info` is the record. Returns its name in
// the script, which is empty if it cannot be found.
Str definitions_add_function(Definitions *all, Str name, const Json *info);
// Imports a member of a module, or with none, the module. Returns its name in the script, which is
// empty if it may not be imported.
Str definitions_import(Definitions *all, Str module, Str member);
// Adds the kernel itself, last. `options` go to its decorator.
void definitions_add_kernel(Definitions *all, Str options);
// Adds a problem.
void definitions_doubt(Definitions *all, const char *format, ...) PRINTF_LIKE(2, 3);
