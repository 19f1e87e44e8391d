# A project of its own, built against an installed Limbwise. docs/how-to/cpp.md gives the commands.
cmake_minimum_required(VERSION 3.18)
project(limbwise_example LANGUAGES CXX)

find_package(limbwise 0.1 REQUIRED)

foreach(program count stream)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE limbwise::limbwise)
  target_compile_definitions(${program} PRIVATE LIMBWISE_DATA="${limbwise_DATA_DIR}")
endforeach()
