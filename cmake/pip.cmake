# Runs first when pip builds. pip hides the terminal, so sudo could not ask for a password: only
# root gets missing packages installed, as `make` does for anyone.
execute_process(COMMAND id -u OUTPUT_VARIABLE user OUTPUT_STRIP_TRAILING_WHITESPACE)
if(user STREQUAL "0")
  execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../scripts/install-packages build)
else()
  message(STATUS "If a library or npm is not found below, run `scripts/install-packages build`")
endif()
