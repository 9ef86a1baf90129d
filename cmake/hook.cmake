# Lists the files of python/ as lines of HOOK_FILE(symbol, "name", "path"), which `source` takes in
# through the assembler's .incbin.
function(embed_python_hook source)
  set(folder ${PROJECT_SOURCE_DIR}/python)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.py ${folder}/irlens_hook/*.py)
  set(lines "")
  foreach(file IN LISTS files)
    file(RELATIVE_PATH name ${folder} ${file})
    string(MAKE_C_IDENTIFIER "hook_${name}" symbol)
    string(APPEND lines "HOOK_FILE(${symbol}, \"${name}\", \"${file}\")\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/hook_files.inc CONTENT "${lines}")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}")
endfunction()
