# Every use of NCCL, on two ranks, at a size that compute-sanitizer gets through in seconds.
name: small-nccl-cases
measure: {warmup: 0, repetitions: 1}
benchmarks:
  - {workload: plot, backend: cuda, exchange: nccl, ranks: 2, k: 16, bucket_bits: 9, sink: discard}
  # Just large enough for the rows to be sent, in a ring and for a matrix.
  - {workload: nf, backend: cuda, exchange: nccl, ranks: 2, rows: 1030, columns: 4100, matrix: [false, true]}
  - {workload: pow, backend: cuda, ranks: 2, difficulty: 10, searches: 3}
