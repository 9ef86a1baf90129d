include(GNUInstallDirs)
install(TARGETS irlens)
install(FILES ${PROJECT_BINARY_DIR}/triton-tensor-layout TYPE BIN)

include(cmake/hook.cmake)
embed_python_hook(src/capture/hook.c)
