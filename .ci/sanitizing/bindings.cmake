# The bindings hold no loops of their own, and take three times as long to compile when optimised.
if(SKBUILD)
  cmake_language(DEFER CALL target_compile_options _core PRIVATE -O0)
endif()
