# The library, its headers, the shipped models, and what `find_package(limbwise)` reads.
include(CMakePackageConfigHelpers)
set(component COMPONENT library ${left_out_of_wheel})
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/limbwise)
set(data_dir ${CMAKE_INSTALL_DATADIR}/limbwise)

install(TARGETS limbwise EXPORT limbwise ARCHIVE ${component})
install(EXPORT limbwise FILE limbwise-targets.cmake NAMESPACE limbwise::
  DESTINATION ${config_dir} ${component})
list(TRANSFORM public_folders APPEND /limbwise OUTPUT_VARIABLE headers)
install(DIRECTORY ${headers} TYPE INCLUDE ${component})
install(DIRECTORY python/limbwise/data/ DESTINATION ${data_dir} ${component})
install(FILES LICENSE NOTICE TYPE DOC ${component})

set(config ${PROJECT_BINARY_DIR}/package/limbwise-config)
configure_package_config_file(cmake/limbwise-config.cmake.in ${config}.cmake
  INSTALL_DESTINATION ${config_dir} PATH_VARS data_dir)
write_basic_package_version_file(${config}-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${config}.cmake ${config}-version.cmake DESTINATION ${config_dir} ${component})
