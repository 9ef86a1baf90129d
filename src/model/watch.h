// Tells when the files under some paths change, and in which folders. It polls, because a cache is
// often on a network file system, where change notifications do not arrive.
//
// Each look covers the places where something new can appear: the paths themselves, the folders
// that hold folders, and whatever changed lately. The other folders take turns, so an edit to an
// old cache entry among thousands may take some seconds to show.
#pragma once

#include "base/str.h"

typedef struct Watch Watch;

// Whether loading, and so watching, passes over a folder of this name.
bool folder_is_skipped(Str name);

// Notes how things are, but stops after about `max_files`.
Watch *watch_open(const char *const *paths, size_t count, size_t max_files);
// Notes the rest. False if there was none.
bool watch_finish(Watch *watch);
// Returns once something has changed, and its writing has stopped or gone on for a second.
void watch_await_change(Watch *watch);

// These take a path as loading spells it, and a NULL watch.

// A number that changes with any file in a folder. It is 0 for a folder that is unknown, or that
// holds more than one compile would write.
uint64_t watch_stamp(const Watch *watch, Str folder);
// Whether the folder is new and still being written, and so is better left out for now.
bool watch_is_unfinished(const Watch *watch, Str folder);
