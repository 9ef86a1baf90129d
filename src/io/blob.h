// Where some input can be read again. The model holds blobs, not text, so its memory follows the
// number of kernels and not their size.
//
// A blob is a range of a plain file. What came from a pipe or a compressed file has no such range,
// and goes to the spool: memory at first, then a temporary file that has no name.
#pragma once

#include "base/buf.h"
#include "base/progress.h"
#include "io/stream.h"

// The zero Spool is empty. One thread writes it; any number may read it afterwards.
typedef struct {
  Buf memory;
  int fd;
  bool has_file, failed;
  uint64_t size;
} Spool;

typedef enum {
  BLOB_TEXT,        // cleaned as it is loaded: see text.h
  BLOB_BYTES,       // loaded as it is
  BLOB_JSON_STRING, // a quoted string inside a record
} BlobForm;

typedef struct {
  const char *path;   // the input; NULL in the zero Blob, which stands for none
  uint64_t record;    // the line of the record that holds it; 0 for a whole file
  const Spool *spool; // NULL if `offset` is in the file itself
  uint64_t offset, length;
  BlobForm form;
} Blob;

typedef VEC(Blob) Blobs;

// A larger blob is refused by blob_load. The largest real stages are under 100 MiB.
enum { BLOB_MAX_BYTES = 1 << 30 };

// Each returns the zero Blob, with a warning, if the spool cannot be written.
// `path` must outlive the blob.
Blob blob_spool(Spool *spool, const char *path, Str bytes, BlobForm form, Warnings *warnings);
// A stream that has not been read from. If it has to be copied, that stops past `limit` bytes, or
// where `progress`, which may be NULL, says.
Blob blob_of_stream(Spool *spool, Stream *stream, BlobForm form, uint64_t limit,
                    Progress *progress);
void spool_free(Spool *spool);

// Returns the zero Str, with a warning, if it cannot be read. JSON_PADDING bytes follow the text.
Str blob_load(Arena *arena, const Blob *blob, Warnings *warnings);
// The same for all the bytes of a stream that has not been read from.
Str blob_load_stream(Arena *arena, Stream *stream);
// The same for a file that is no input, such as one of settings. It fails as file_read does.
Str blob_load_file(Arena *arena, const char *path, size_t limit);
// Its bytes as they are. blob_of_stream gives the same range back, and copies nothing.
Stream *blob_open(const Blob *blob, Warnings *warnings);
// Raw bytes, for a blob that is too large to load. False, with a warning, if they are not there.
bool blob_read(const Blob *blob, uint64_t offset, char *out, size_t count, Warnings *warnings);
// For messages: "kernel.ttir", or "trace.ndjson:12".
Str blob_position(Arena *arena, const Blob *blob);
