# Kept apart from the rest, so that adapters and their tests link no more than they use.
scalemark_add_library(scalemark_team
  SOURCES channel.cpp exchange.cpp last_act.cpp mpi.cpp mpi_exchange.cpp stop_signal.cpp
          team.cpp team_state.cpp turns.cpp watchdog.cpp
  LIBRARIES scalemark_common MPI::MPI_CXX)

scalemark_add_untimed_library(scalemark_cluster
  SOURCES binding.cpp job.cpp nccl_log.cpp survey.cpp topology.cpp
  LIBRARIES scalemark_team PkgConfig::hwloc nlohmann_json::nlohmann_json)
if(SCALEMARK_WITH_NCCL)
  target_sources(scalemark_cluster PRIVATE nccl_exchange.cpp)
  target_link_libraries(scalemark_cluster PRIVATE NCCL::nccl)
else()
  target_sources(scalemark_cluster PRIVATE nccl_absent.cpp)
endif()
