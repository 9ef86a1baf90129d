# Sets `libraries`. Loading shared libraries is most of what a small query costs, so static ones are
# taken where they are installed. A wheel takes shared ones, and carries them with their licences.
function(find_named name)
  set(static lib${name}.a)
  if(SKBUILD AND NOT name STREQUAL archive)
    set(static "")
  endif()
  find_library(library_${name} NAMES ${static} ${name}
               HINTS ${LIBRARIES_LIBRARY_DIRS} ${ARCHIVE_LIBRARY_DIRS} ${ARGN})
  if(library_${name})
    set(libraries ${libraries} ${library_${name}} PARENT_SCOPE)
  endif()
endfunction()

set(libraries -Wl,--as-needed)

# The shared libarchive loads libxml2 and ICU, so even a wheel takes the static one. Of the libraries
# that it may need, only those behind zip, tar, xz and bzip2 have to be there.
find_named(archive REQUIRED)
if(library_archive MATCHES "\\.a$")
  list(REMOVE_ITEM ARCHIVE_STATIC_LIBRARIES archive c m dl pthread)
  foreach(name IN LISTS ARCHIVE_STATIC_LIBRARIES)
    find_named(${name})
  endforeach()
endif()

foreach(name csv isal z zstd xxhash event_extra event_pthreads event_core)
  find_named(${name} REQUIRED)
endforeach()
