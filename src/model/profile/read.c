#include "model/profile/reader.h"

#include <inttypes.h>

enum { FIRST_HEAD = 16 << 10 };

static Str from_first_bracket(Str head) {
  str_eat(&head, S("\xef\xbb\xbf"));
  return str_trim_left(head);
}

static bool begins_list_of_objects(Str *text) {
  if (!str_eat(text, S("[")))
    return false;
  *text = str_trim_left(*text);
  return str_eat(text, S("{"));
}

static bool is_hatchet(Str head) {
  static const Str keys[] = {S_INIT("\"children\""), S_INIT("\"frame\""), S_INIT("\"metrics\"")};
  head = from_first_bracket(head);
  return begins_list_of_objects(&head) &&
         str_starts_any(str_trim_left(head), keys, COUNT_OF(keys)) &&
         str_contains(head, S("\"frame\"")) && str_contains(head, S("\"metrics\""));
}

// Kineto puts the devices and any amount of the user's metadata before the events.
static bool is_chrome_trace(Str head) {
  Str list = head = from_first_bracket(head);
  if (begins_list_of_objects(&list))
    return str_contains(list, S("\"ph\":")) && str_contains(list, S("\"ts\":"));
  return str_starts(head, S("{")) && (str_contains(head, S("\"traceEvents\"")) ||
                                      (str_contains(head, S("\"deviceProperties\"")) &&
                                       str_contains(head, S("\"schemaVersion\""))));
}

bool profile_is_json(Str head) {
  return is_hatchet(head) || is_chrome_trace(head);
}

// Looks as far as was needed to tell that it is a profile.
static void read_any(ProfileReader *reader) {
  for (size_t size = FIRST_HEAD;; size *= 8) {
    Str head = stream_peek(reader->stream, size);
    void (*read)(ProfileReader *) = is_hatchet(head)        ? read_hatchet
                                    : is_chrome_trace(head) ? read_chrome_trace
                                    : head.len < size || profile_is_table(&reader->scratch, head)
                                        ? read_tables
                                        : NULL;
    if (read) {
      read(reader);
      return;
    }
  }
}

TimingsList profile_read(Arena *arena, Stream *stream, Progress *progress, bool is_named) {
  ProfileReader reader = {arena, stream, progress, .lacks = "holds no kernel's time"};
  read_any(&reader);
  TimingsList kept = {0};
  VEC_EACH (const Timings *const, timings, &reader.found)
    if ((*timings)->launches.count || (*timings)->device.multiprocessors.known)
      VEC_PUSH(arena, &kept, *timings);

  Warnings *warnings = stream->warnings;
  if (reader.faults > 1)
    warn_harmless(warnings, "%s (and %" PRIu64 " more)", reader.first_fault.ptr, reader.faults - 1);
  else if (reader.faults && !progress_is_cut(progress))
    warn_harmless(warnings, "%s", reader.first_fault.ptr);
  else if (!kept.count && is_named)
    warn_harmless(warnings, "%s %s", stream->name, reader.lacks);
  arena_free(&reader.work);
  arena_free(&reader.scratch);
  return kept;
}
