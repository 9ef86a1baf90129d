# Builds web/ into one HTML file, which `source` takes in through the assembler's .incbin.
function(embed_web_page source)
  find_program(NPM npm REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(page ${PROJECT_BINARY_DIR}/generated/page.html)
  set(installed ${web}/node_modules/.package-lock.json)
  file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)

  add_custom_command(OUTPUT ${installed} DEPENDS ${web}/package-lock.json
                     COMMAND ${NPM} ci --silent WORKING_DIRECTORY ${web}
                     COMMENT "Installing the web page's packages")
  add_custom_command(OUTPUT ${page} DEPENDS ${installed} ${web}/build.js ${web_sources}
                     COMMAND ${NPM} run --silent build -- ${page} WORKING_DIRECTORY ${web}
                     COMMENT "Building the web page")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${page}
                              COMPILE_DEFINITIONS IRLENS_PAGE="${page}")
endfunction()
