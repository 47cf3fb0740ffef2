scalemark_add_test(test_workload_nf
  SOURCES adapter_test.cpp held_matrix_test.cpp matrix_download_test.cpp alignment_text.cpp batch_test.cpp readers_test.cpp
  LIBRARIES scalemark_workload_nf)
scalemark_add_test(test_nf_row_gather RANKS 1 2 3 SOURCES row_gather_test.cpp
  LIBRARIES scalemark_workload_nf)
