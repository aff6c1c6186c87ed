# Generates a header, builds a program against the offline gateway, and runs it under ctest.
# docs/build-systems.md has the commands.
cmake_minimum_required(VERSION 3.16)
project(best_prices CXX)

get_filename_component(ROOT "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(SCHEME "${ROOT}/schemes/feeds/TRADES.ini" CACHE FILEPATH "The stream's scheme file")
find_program(SCHEMETOOL schemetool HINTS "${ROOT}/bin" "${ROOT}/target/release" REQUIRED)
find_library(CGATE cgate HINTS "${ROOT}/gateway" "${ROOT}/target/release" REQUIRED)

# This runs at every build, since a new scheme may have an old date. An unchanged header keeps its time.
add_custom_target(trades_header
    COMMAND "${SCHEMETOOL}" makesrc -o trades.h --scheme_name Trades -Dgen-namespaces=1 -Dgen-helpers=1 --values spectra "${SCHEME}"
    BYPRODUCTS trades.h
    VERBATIM)

add_executable(best_prices best_prices.cpp)
add_dependencies(best_prices trades_header)
target_compile_features(best_prices PRIVATE cxx_std_11)
target_include_directories(best_prices PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" "${ROOT}/gateway/include")
target_link_libraries(best_prices PRIVATE "${CGATE}")

# Windows finds the gateway in the working directory.
enable_testing()
get_filename_component(CGATE_FOLDER "${CGATE}" DIRECTORY)
add_test(NAME best_prices COMMAND best_prices WORKING_DIRECTORY "${CGATE_FOLDER}")
set_tests_properties(best_prices PROPERTIES
    ENVIRONMENT "SCHEMETOOL_FEEDS=${ROOT}/schemes/feeds;SCHEMETOOL_STRICT=1"
    PASS_REGULAR_EXPRESSION "bid 101.25, ask 101.75")
