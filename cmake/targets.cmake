# The three kinds of target: libraries, GoogleTest programs and Google Benchmark programs.
# Each takes SOURCES, CUDA_SOURCES (left out of a build without CUDA) and LIBRARIES.

# Most of a compiler's time goes into headers, so with CMAKE_UNITY_BUILD it reads the files of a
# library as one. CMake joins CUDA files only from version 3.31 on.
function(scalemark_join_cuda_sources target sources)
  set(lines ${${sources}})
  list(FILTER lines INCLUDE REGEX "\\.cu$")
  if(lines)
    list(TRANSFORM lines REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
    list(JOIN lines "" text)
    set(joined ${CMAKE_CURRENT_BINARY_DIR}/${target}.cu)
    file(CONFIGURE OUTPUT ${joined} CONTENT "@text@" @ONLY)
    list(FILTER ${sources} EXCLUDE REGEX "\\.cu$")
    set(${sources} ${${sources}} ${joined} PARENT_SCOPE)
  endif()
endfunction()

function(scalemark_configure_target target)
  cmake_parse_arguments(ARG "" "" "SOURCES;CUDA_SOURCES;LIBRARIES" ${ARGN})
  target_sources(${target} PRIVATE ${ARG_SOURCES})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${target} PUBLIC ${ARG_LIBRARIES})
  set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND warnings -Wno-restrict)  # GCC 12 sees overlaps in plain string concatenation.
  endif()
  get_target_property(type ${target} TYPE)
  if(CMAKE_UNITY_BUILD AND type STREQUAL STATIC_LIBRARY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
    scalemark_join_cuda_sources(${target} ARG_CUDA_SOURCES)
    # The CPU kernels stay apart, so that other files cannot change what is inlined into them.
    list(FILTER ARG_SOURCES INCLUDE REGEX "^cpu/")
    set_source_files_properties(${ARG_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    # Joined files set these off. `make test-builds` compiles each file alone.
    list(APPEND warnings -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  else()
    set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  endif()
  if(SCALEMARK_WERROR)
    list(APPEND warnings -Werror)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
  if(SCALEMARK_WITH_CUDA AND ARG_CUDA_SOURCES)
    target_sources(${target} PRIVATE ${ARG_CUDA_SOURCES})
    target_link_libraries(${target} PUBLIC CUDA::cudart_static)  # Our headers include CUDA's.
    set(flags --expt-relaxed-constexpr -lineinfo)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
  endif()
endfunction()

function(scalemark_add_library target)
  add_library(${target} STATIC)
  scalemark_configure_target(${target} ${ARGN})
endfunction()

# For code that is never timed: it compiles in half the time.
function(scalemark_add_untimed_library target)
  scalemark_add_library(${target} ${ARGN})
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()

function(scalemark_add_benchmark target)
  if(SCALEMARK_TESTS)
    add_executable(${target})
    scalemark_configure_target(${target} ${ARGN})
    target_link_libraries(${target} PRIVATE benchmark::benchmark_main)
  endif()
endfunction()

# With RANKS, the program runs under MPI once for each count and brings its own main().
function(scalemark_add_test target)
  cmake_parse_arguments(ARG "" "" "RANKS;SOURCES;CUDA_SOURCES;LIBRARIES" ${ARGN})
  add_executable(${target})
  scalemark_configure_target(${target} SOURCES ${ARG_SOURCES} CUDA_SOURCES ${ARG_CUDA_SOURCES}
                             LIBRARIES ${ARG_LIBRARIES} scalemark_test_support)
  # The code under test is optimised in its own library; the tests just have to compile quickly.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  if(NOT ARG_RANKS)
    target_link_libraries(${target} PRIVATE GTest::gtest_main)
    gtest_discover_tests(${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_MODE PRE_TEST
                         DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  endif()
  foreach(ranks IN LISTS ARG_RANKS)
    set(launch ${PROJECT_SOURCE_DIR}/cmake/local-mpirun ${ranks} $<TARGET_FILE:${target}>)
    add_test(NAME ${target}_on_${ranks} COMMAND ${launch} --gtest_filter=-*Cuda*
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    add_test(NAME ${target}_Cuda_on_${ranks} COMMAND ${launch} --gtest_filter=*Cuda*
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${target}_Cuda_on_${ranks} PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU: ")
    # A fault among ranks tends to be a hang.
    set_tests_properties(${target}_on_${ranks} ${target}_Cuda_on_${ranks} PROPERTIES TIMEOUT 300)
  endforeach()
endfunction()

# Adds every folder below this one that has a CMakeLists.txt, so a new workload edits no list.
function(scalemark_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
