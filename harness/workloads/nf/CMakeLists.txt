add_subdirectory(readers)

scalemark_add_library(scalemark_workload_nf
  SOURCES batch.cpp check.cpp convention.cpp heatmap.cpp held_matrix.cpp input_cache.cpp leaf_order.cpp
          matrix_check.cpp matrix_download.cpp matrix_file.cpp matrix_frame.cpp matrix_layout.cpp
          matrix_part.cpp nf_run.cpp nf_workload.cpp outputs.cpp png.cpp request.cpp ring_count.cpp
          ring_plan.cpp row_gather.cpp subject.cpp summary.cpp tables.cpp threshold.cpp
  LIBRARIES scalemark_workload_interface scalemark_kernels_nf scalemark_alignment_readers
            scalemark_hdf5 scalemark_output fmt::fmt OpenMP::OpenMP_CXX ZLIB::ZLIB)
