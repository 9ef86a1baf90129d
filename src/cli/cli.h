// One run of one command: its arguments, its inputs and its output.
#pragma once

#include "analysis/launch/selection.h"
#include "cli/command.h"
#include "cli/term/term.h"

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
};

// options.c

// Fills `operands`, `given` and the shared options. False after printing an error.
bool cli_parse(Cli *cli, int argc, char **argv);
bool cli_flag(const Cli *cli, const char *name);
// The last value given, which ends in NUL; the zero Str if there was none.
Str cli_text(const Cli *cli, const char *name);
// Every value given.
StrVec cli_list(Cli *cli, const char *name);
// These leave their result alone if the option is absent. False after printing an error.
bool cli_number(Cli *cli, const char *name, int64_t least, int64_t most, Figure *number);
bool cli_rank(Cli *cli, Figure *rank); // also for `--rank none`
bool cli_line(Cli *cli, const char *name, LineQuery *query);

// cli.c

// Both print the warnings so far, then the message, and return STATUS_UNUSABLE. errno is kept.
int cli_fail(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
// Also points to --help.
int cli_usage_error(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);
// Under --json, ends the document with this error. Those two call it.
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

// These return NULL after printing an error, which for inputs that hold no kernel and no log
// says what irlens reads. The Cli owns the model.
Model *cli_load(Cli *cli, const char *const *paths, size_t count);
Model *cli_load_operands(Cli *cli);
// The same, but an empty model is no error.
Model *cli_read(Cli *cli, const char *const *paths, size_t count);
// The two errors of cli_load_operands.
bool cli_has_operands(Cli *cli);
int cli_found_nothing(Cli *cli, const char *const *paths, size_t count);
static inline KernelSet cli_kernel_set(Cli *cli, const Model *model, U32Vec kernels) {
  return (KernelSet){model, kernels, cli->jobs, &cli->arena, &cli->warnings};
}
// The kernels that --kernel names, or all. There may be none.
KernelSet cli_named_kernels(Cli *cli, const Model *model);
// The same, but to find none is an error, which these print. The first takes NULL, and gives none.
KernelSet cli_kernels(Cli *cli, const Model *model);
U32Vec cli_select(Cli *cli, const Model *model);
// The same, where a command needs exactly one, among those that have code from `line`, unless that
// is the zero query. NULL after printing an error that lists them.
const Kernel *cli_select_at_line(Cli *cli, const Model *model, LineQuery line);
// By kernel, what tells a variant from its namesakes. All are empty without --kernel.
const Str *cli_variant_labels(Cli *cli, KernelSet set);
// The order in which kernels are listed: by name, then by target.
U32Vec kernels_by_name(Arena *arena, const Model *model, U32Vec kernels);
// The operands as a shell would need them, for suggesting a next command.
Str cli_quoted_operands(Cli *cli);
Str shell_quote(Arena *arena, Str word);
