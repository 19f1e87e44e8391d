# Uses an installed Limbwise, as another project would. tests/project/test_cpp_library.py builds it.
cmake_minimum_required(VERSION 3.18)
project(limbwise_consumer LANGUAGES CXX)

find_package(limbwise REQUIRED)
add_subdirectory(../../../examples examples)

add_executable(other_flags other_flags.cpp)
target_link_libraries(other_flags PRIVATE limbwise::limbwise)

# The target `headers` compiles each installed header alone.
get_target_property(include limbwise::limbwise INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB_RECURSE headers RELATIVE ${include} ${include}/limbwise/*.hpp)
add_library(headers OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers PRIVATE limbwise::limbwise)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE ${PROJECT_BINARY_DIR}/${header}.cpp)
endforeach()
