# Each fuzz_*.c is one libFuzzer program. tests/fuzz/run seeds and runs them.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(file IN LISTS fuzzers)
  get_filename_component(name ${file} NAME_WE)
  add_executable(${name} ${file})
  target_link_libraries(${name} PRIVATE irlens_core)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
