# Lists the files FOLDER/PREFIX<name>.c as lines of MACRO(<name>), so that adding a command or a
# route means adding one file.
function(write_registry output macro folder prefix)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/${prefix}*.c)
  set(lines "")
  foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/${prefix}([^/]*)\\.c$" "\\1" name "${file}")
    string(APPEND lines "${macro}(${name})\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${output} CONTENT "${lines}")
endfunction()
