// The index behind a PassLog: where each dump lies, and where each function lies in it.
#pragma once

#include "model/log/dump_header.h"
#include "model/log/pipeline.h"

// A module, a function, or another op that a pass can run on. A dump's units are in text order, so
// its first is the op that was dumped, and each is followed by those inside it.
typedef struct {
  uint64_t begin, end; // whole lines, as offsets in the dump's text
  Str key;             // "tt.func @f"
  Str symbol;          // may be empty
  uint32_t size;       // how many units it is, with those inside it
  uint32_t indent;
  uint32_t hint; // of a function with no name: a hash of the last symbol that it mentions
  bool is_function, is_module;
} Unit;

// How far a Triton kernel has been lowered. It never goes back within one compile.
typedef enum { LEVEL_NONE, LEVEL_TTIR, LEVEL_TTGIR, LEVEL_LLVM_DIALECT } Level;

struct Dump {
  DumpHeader header;
  Blob text;
  Str prefix;          // on each line of the text, as `srun -l` and vLLM's workers add
  uint64_t line;       // of the header
  uint64_t hash;       // of the text
  uint64_t meaning;    // as in DiffText; 0 until it is needed
  VEC(Unit) units;     // none if the dump is empty or cut off
  SnapshotId snapshot; // if it has units; dumps with the same text share one
  Str kernel;          // its first public function
  Level level;
  bool is_whole; // the outermost module
  bool is_cut;
  bool has_aliases, is_generic;
  bool has_intruders; // lines that are not IR: see dump_line_intrudes
  uint32_t gap;       // the text that follows it, or NO_INDEX
};

// One unit's place in the IR as it evolves: see splice.h. A dump's nodes lie as its units do.
typedef struct Node {
  const Dump *dump;
  const Unit *unit;
  struct Node *successor; // NULL if nothing replaces it
  uint32_t replaced_at;
  bool is_dead;  // it, or a unit around it, has been replaced
  bool is_guess; // the log shows the unit only at another time
} Node;

typedef VEC(Node *) Nodes;

struct Snapshot {
  DiffSyntax syntax;
  const Dump *dump; // if it is exactly one dump; else it is made of nodes
  const Node *node; // NULL if the log shows no module
  Nodes loose;      // functions that have no place in `node`
  uint32_t time;    // later replacements do not count
  bool code_only;   // without LLVM's metadata and attribute groups
};

static inline SnapshotId snapshot_add(PassLog *log, Snapshot snapshot) {
  VEC_PUSH(log->arena, &log->snapshots, snapshot);
  return log->snapshots.count - 1;
}

// Appends the dumps of one file to the log, and the text between them to its gaps.
void dump_scan(PassLog *log, const Blob *file, unsigned jobs, Warnings *warnings);
// Appends IR that a person or another tool wrote, as a DUMP_START; then, if `// -----` divides it
// as for --split-input-file, each part as another. If it cannot, it warns.
void dump_add_start(PassLog *log, const char *path, Warnings *warnings);

// Has yet to be given its place and its size. `symbol` may be empty.
Unit unit_named(PassLog *log, Str op, Str symbol);
// The first function in a unit, which may be the unit itself; NULL if there is none.
const Unit *unit_first_function(const Unit *unit);

static inline bool dump_is_loop(const Dump *dump) {
  return dump->units.count && str_starts(dump->units.items->key, S("loop "));
}

// Whether a line inside a dump is some other output, such as another thread's debug record, or the
// standard output that CI merges in line by line. An indented one cannot be told from IR.
bool dump_line_is_foreign(DiffSyntax syntax, Str line);
static inline bool dump_line_intrudes(DiffSyntax syntax, Str line) {
  return line.len && line.ptr[0] != ' ' && dump_line_is_foreign(syntax, line);
}
// The first line of a dumped MLIR op is not indented, so it must be told from those in turn.
bool dump_line_begins_op(Str line);
