# Each package in cpp/ has public headers in include/, and the rest in src/ and bindings/.
get_filename_component(cpp ${CMAKE_CURRENT_LIST_DIR}/../cpp ABSOLUTE)
file(GLOB public_folders CONFIGURE_DEPENDS ${cpp}/*/include)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${cpp}/*/src/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${cpp}/*/src/*_kernel.cpp)
