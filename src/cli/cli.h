// One run of one command: its arguments, its inputs and its output. What cannot go on prints an
// error and ends the program, so a command has no failures to pass up.
#pragma once

#include "analysis/launch/selection.h"
#include "cli/command.h"
#include "cli/term/term.h"
#include "io/staging.h"

typedef struct JsonWriter JsonWriter;

typedef struct {
  const Option *option;
  Str value;
} GivenOption;

struct Cli {
  Arena arena;
  const Command *command;
  const char *invocation; // such as "irlens info" or "triton-tensor-layout"
  VEC(const char *) operands;
  VEC(GivenOption) given;
  bool json;
  JsonWriter *document; // while one is open
  bool has_answered;    // a document has been written, and no second may follow
  Str error;            // the first that was printed
  bool is_misused;      // that was about the command line
  unsigned jobs;
  const char *own_output; // a folder that loading leaves out, as for `parse logs -o logs/parsed`
  TargetClaim asked;
  const Card *card; // that --gpu names, or NULL
  bool estimates;   // times, so loading also settles an untimed autotuner's choices
  Term out;
  Ticker ticker;     // runs from cli_load until the first output that is not to a file
  Warnings warnings; // printed when the command returns, and listed by cli_json_end
  Interner told;     // the warnings that the output has given already
  VEC(Model *) models;
  Staging *staging; // while a folder is being filled: see output.h
};

// options.c

// Fills `operands`, `given` and the shared options.
void cli_parse(Cli *cli, int argc, char **argv);
bool cli_flag(const Cli *cli, const char *name);
// The last value given, which ends in NUL; the zero Str if there was none.
Str cli_text(const Cli *cli, const char *name);
// Every value given.
StrVec cli_list(Cli *cli, const char *name);
// Unknown if the option is absent.
Figure cli_number(Cli *cli, const char *name, int64_t least, int64_t most);
int64_t cli_number_or(Cli *cli, const char *name, int64_t least, int64_t most, int64_t usual);
Figure cli_rank(Cli *cli);    // also unknown for `--rank none`
LineQuery cli_line(Cli *cli); // the zero query without --line

// cli.c

// These print the warnings so far, then the message, and exit with STATUS_UNUSABLE.
_Noreturn void cli_fail(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
// Also points to --help.
_Noreturn void cli_usage_error(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
// The same for an error that the command outlives. It returns false, and keeps errno.
bool cli_error(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
// Under --json, ends the document with this error. Those three call it.
void cli_json_error(Cli *cli, Str message);
// Prints the warnings so far, and forgets them.
void cli_print_warnings(Cli *cli);
// A gap that was printed needs no warning too, unless the output goes where nobody is looking.
void cli_told_of_gap(Cli *cli, Str why);
// A line on stderr, at once.
void cli_note(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

// Opens the document, for functions of query/ to write its fields. It is closed, with "warnings",
// when the command returns or fails, or earlier by cli_json_end.
JsonWriter *cli_json(Cli *cli);
void cli_json_end(Cli *cli);

// Prints the warnings, flushes the output, frees everything, and returns the exit status.
int cli_finish(Cli *cli, int status);

// inputs.c

// The Cli owns the model. Inputs that hold no kernel and no log are an error, which says what
// irlens reads.
Model *cli_load(Cli *cli, const char *const *paths, size_t count);
Model *cli_load_operands(Cli *cli);
// The same, but an empty model is no error.
Model *cli_read(Cli *cli, const char *const *paths, size_t count);
// Goes on as `irlens FOLDER` would, with a capture that the command has made. NULL after printing
// an error.
Model *cli_read_own(Cli *cli, const char *folder);
// The two errors of cli_load_operands.
void cli_need_operands(Cli *cli);
_Noreturn void cli_found_nothing(Cli *cli, const char *const *paths, size_t count);

static inline KernelSet cli_kernel_set(Cli *cli, const Model *model, U32Vec kernels) {
  return (KernelSet){model, kernels, cli->jobs, &cli->arena, &cli->warnings};
}
// The kernels that --kernel names, or all. There may be none.
KernelSet cli_named_kernels(Cli *cli, const Model *model);
// Fails, and says why there are none.
_Noreturn void cli_found_no_kernel(Cli *cli, const Model *model);
// The first, or else the second.
KernelSet cli_kernels(Cli *cli, const Model *model);
// Where a command needs exactly one, among those that have code from `line`, unless that is the
// zero query. Several are an error that lists them.
const Kernel *cli_one_kernel(Cli *cli, const Model *model, LineQuery line);
// By kernel, what tells a variant from its namesakes. All are empty without --kernel.
const Str *cli_variant_labels(Cli *cli, KernelSet set);
// The order in which kernels are listed: by name, then by target.
U32Vec kernels_by_name(Arena *arena, const Model *model, U32Vec kernels);
// The operands as a shell would need them, for suggesting a next command.
Str cli_quoted_operands(Cli *cli);
Str shell_quote(Arena *arena, Str word);
