// A command and its options. Each lives in commands/cmd_NAME.c, which defines `command_NAME`; the
// build lists those files, and the help, the man page and the completions all read these tables.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Cli Cli;

typedef enum {
  STATUS_OK,
  STATUS_FOUND,    // a difference, a failed check, or one of triton-tensor-layout's errors
  STATUS_UNUSABLE, // wrong usage, or nothing readable
} Status;

// Any option takes one dash or two, and its value after a space or an equals sign.
typedef struct {
  const char *name;
  const char *alias; // such as "o"
  const char *value; // its name in the help; NULL for a flag
  const char *help;
} Option;

static inline const char *option_dashes(const Option *option) {
  return option->name[1] ? "--" : "-";
}

// A row of a command that estimates times. Loading then checks the card against the kernels.
#define CARD_OPTION                                                                                \
  { "gpu", NULL, "CARD", "such as H200, or what nvidia-smi prints (default: the recorded card)" }

// Options that mean the same in several commands. All take --help and --color.
typedef enum {
  TAKES_JSON = 1 << 0,
  TAKES_KERNEL = 1 << 1,
  TAKES_JOBS = 1 << 2,
  TAKES_SOURCE = 1 << 3, // --source-root, --whole-files and --no-source
  TAKES_ALL = TAKES_JSON | TAKES_KERNEL | TAKES_JOBS | TAKES_SOURCE,
} SharedOptions;

typedef struct {
  const char *name;    // empty for `irlens PATH`
  const char *program; // another name of the program, under which it runs this command
  int rank;            // its place in the help
  const char *usage;   // what follows the name
  const char *summary; // one line
  const char *description, *examples; // lines, each ending in a newline
  SharedOptions shared;
  const Option *options; // ends with a zero row; may be NULL
  bool takes_command;    // the first operand ends the options
  bool shows_one_text;   // so without --kernel, a file of several kernels stays whole
  bool lists_profiles;   // so profiles alone are an input
  int (*run)(Cli *cli);  // returns the exit status
} Command;

// By rank; NULL past the last.
const Command *command_at(size_t index);
// NULL if there is none.
const Command *command_named(const char *name);
const Command *command_of_program(const char *program);
// Its own options, then the shared ones; NULL past the last.
const Option *command_option_at(const Command *command, size_t index);
