include(GNUInstallDirs)
install(TARGETS irlens)
install(FILES ${PROJECT_BINARY_DIR}/triton-tensor-layout TYPE BIN)
