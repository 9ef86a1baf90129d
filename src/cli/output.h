// Every file that a command writes goes through here, under one rule: it replaces no input, and
// nothing but an earlier output of its kind, an empty file, or the very same bytes.
#pragma once

#include "cli/cli.h"
#include "io/ownership.h"

// These two print an error before they return false. "-" is standard output.
// To refuse before long work, pass no `parts`.
bool cli_may_write(Cli *cli, OutputKind kind, const char *path, const Str *parts, size_t count);
bool cli_write(Cli *cli, OutputKind kind, const char *path, const Str *parts, size_t count);

// Returns where to write the files that are meant for `folder`. An error removes them.
Str cli_stage(Cli *cli, Str folder);
// Puts them in place. `earlier` lists those there that an earlier run of the command wrote, which
// go; all else stays.
void cli_commit(Cli *cli, StrVec earlier);

// An input of the command that lies in `folder`, or NULL. This prints nothing.
const char *cli_input_within(Cli *cli, const char *folder);
