#include "serve/fingerprint.h"

#include "base/alloc.h"
#include "base/str.h"

#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

uint64_t fingerprint_of(const char *const *paths, size_t count, size_t max_files) {
  char **roots = xcalloc(count + 1, sizeof *roots);
  memcpy(roots, paths, count * sizeof *roots);
  FTS *walk = fts_open(roots, FTS_LOGICAL, NULL);
  uint64_t sum = 0; // so that the order of a folder's entries does not matter
  for (FTSENT *entry; walk && max_files && (entry = fts_read(walk));) {
    if (entry->fts_info == FTS_D && strcmp(entry->fts_name, ".git") == 0)
      fts_set(walk, entry, FTS_SKIP);
    if (entry->fts_info != FTS_F)
      continue;
    const struct stat *status = entry->fts_statp;
    uint64_t facts[] = {str_hash(str_of(entry->fts_path)), (uint64_t)status->st_size,
                        (uint64_t)status->st_mtim.tv_sec, (uint64_t)status->st_mtim.tv_nsec};
    sum += str_hash((Str){(const char *)facts, sizeof facts});
    max_files--;
  }
  if (walk)
    fts_close(walk);
  free(roots);
  return sum;
}
