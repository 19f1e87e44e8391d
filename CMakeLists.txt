cmake_minimum_required(VERSION 3.18)
set_property(DIRECTORY PROPERTY CMAKE_CONFIGURE_DEPENDS python/limbwise/version.py)
file(STRINGS python/limbwise/version.py version REGEX "[0-9]\\.[0-9]")
string(REGEX MATCH "[0-9]+(\\.[0-9]+)+" version "${version}")
project(limbwise VERSION ${version} LANGUAGES CXX)

option(LIMBWISE_WERROR "Treat compiler warnings as errors" OFF)
option(LIMBWISE_FIX_EIGEN_ALIGNMENT "Let users of the library choose other vector flags" ON)
option(LIMBWISE_UNITY "Compile each folder as one unit, for a quicker first build" ON)
set(LIMBWISE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address;undefined")
include(cmake/flags.cmake)
include(GNUInstallDirs)

find_package(Eigen3 REQUIRED NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)

include(cmake/sources.cmake)

add_library(limbwise STATIC ${sources})
add_library(limbwise::limbwise ALIAS limbwise)
target_include_directories(limbwise PRIVATE cpp PUBLIC
  "$<BUILD_INTERFACE:${public_folders}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(limbwise PUBLIC cxx_std_20)
target_link_libraries(limbwise PUBLIC Eigen3::Eigen Threads::Threads)

# Left alone, Eigen lays out and allocates matrices to suit each file's vector flags, and a matrix
# made under one set crashes under another. The padding would hide overruns from a sanitizer.
if(LIMBWISE_FIX_EIGEN_ALIGNMENT AND NOT LIMBWISE_SANITIZE)
  target_compile_definitions(limbwise PUBLIC EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
endif()

compile_by_folder(limbwise ${sources})
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Angles are then the same to the last bit at every vector level.
set_source_files_properties(cpp/body/src/angles_kernel.cpp PROPERTIES COMPILE_OPTIONS
  $<$<BOOL:${MSVC}>:/clang:>-ffp-contract=off)

# Each *_kernel.cpp is built a second time for AVX2; see cpp/support/src/runtime/lanes.hpp.
# The compiler is asked, since it may build for another processor than the one it runs on.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef LIMBWISE_X86_64)
if(LIMBWISE_X86_64)
  add_library(limbwise_avx2 OBJECT ${kernels})
  target_include_directories(limbwise_avx2 PRIVATE cpp ${public_folders})
  target_compile_options(limbwise_avx2 PRIVATE ${avx2_flags})
  target_compile_definitions(limbwise_avx2 PRIVATE LIMBWISE_BUILDING_AVX2)
  target_compile_definitions(limbwise PRIVATE LIMBWISE_HAS_AVX2)
  target_sources(limbwise PRIVATE $<TARGET_OBJECTS:limbwise_avx2>)
  if(MSVC)
    # __builtin_cpu_supports needs Clang's own library, which Microsoft's linker is not told of.
    execute_process(
      COMMAND ${CMAKE_CXX_COMPILER} /clang:--rtlib=compiler-rt /clang:-print-libgcc-file-name
      OUTPUT_VARIABLE builtins OUTPUT_STRIP_TRAILING_WHITESPACE)
    file(TO_CMAKE_PATH "${builtins}" builtins)
    target_link_libraries(limbwise PRIVATE "${builtins}")
  endif()
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS cpp/*/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  set_target_properties(_core PROPERTIES UNITY_BUILD ${LIMBWISE_UNITY} UNITY_BUILD_BATCH_SIZE 9)
  target_include_directories(_core PRIVATE cpp)
  target_link_libraries(_core PRIVATE limbwise)
  install(TARGETS _core DESTINATION limbwise COMPONENT python)
  # A wheel takes the extension alone; `--component library` still installs the rest.
  set(left_out_of_wheel EXCLUDE_FROM_ALL)
endif()
include(cmake/install.cmake)

enable_testing()
include(cmake/programs.cmake)
