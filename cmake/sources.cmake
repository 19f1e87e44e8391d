# Each package in cpp/ has public headers in include/, and the rest in src/ and bindings/.
get_filename_component(cpp ${CMAKE_CURRENT_LIST_DIR}/../cpp ABSOLUTE)
file(GLOB public_folders CONFIGURE_DEPENDS ${cpp}/*/include)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${cpp}/*/src/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${cpp}/*/src/*_kernel.cpp)

# Eigen's templates are then parsed and instantiated once a folder, not once a file.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LIMBWISE_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    get_filename_component(folder ${source} DIRECTORY)
    file(RELATIVE_PATH folder ${cpp} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
