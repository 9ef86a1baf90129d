// zip, tar, xz and bzip2, through libarchive. Nothing here touches the file system.
#pragma once

#include "io/stream.h"

// Takes `below` and gives its bytes decompressed, if they are xz or bzip2. Else NULL.
Stream *archive_decompress(Stream *below);

typedef struct Archive Archive;

typedef enum { ENTRY_FILE, ENTRY_HARD_LINK, ENTRY_SYMBOLIC_LINK, ENTRY_OTHER } EntryKind;

// Its text is as the archive has it, and is good until the next entry.
typedef struct {
  EntryKind kind;
  Str name, link;
} ArchiveEntry;

// Whether a stream that has not been read from is a zip or tar archive.
bool archive_begins(Stream *stream);
// `stream` must outlive the archive.
Archive *archive_open(Stream *stream);
void archive_close(Archive *archive);
// False at the end, or after a warning where damage hides the rest.
bool archive_next(Archive *archive, ArchiveEntry *entry);
// The bytes of the current entry, decoded as stream_open does. Close the stream before the next.
Stream *archive_open_entry(Archive *archive, const char *name);
