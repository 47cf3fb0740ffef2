scalemark_add_library(scalemark_common
  SOURCES destination.cpp file.cpp home.cpp json.cpp numbers.cpp nvtx_range.cpp parameters.cpp
          process.cpp spreadsheet.cpp stage_clock.cpp text.cpp thread_pool.cpp timeline.cpp
          typed_path.cpp
  LIBRARIES scalemark_backends fmt::fmt OpenSSL::Crypto nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

add_subdirectory(keeper)
