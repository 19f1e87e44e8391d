# A project of its own, built against an installed Limbwise. docs/cpp.md gives the commands.
cmake_minimum_required(VERSION 3.18)
project(limbwise_example LANGUAGES CXX)

find_package(limbwise 0.1 REQUIRED)

add_executable(stream stream.cpp)
target_link_libraries(stream PRIVATE limbwise::limbwise)
target_compile_definitions(stream PRIVATE LIMBWISE_DATA="${limbwise_DATA_DIR}")
