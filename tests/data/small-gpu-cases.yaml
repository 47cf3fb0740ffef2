# Every CUDA back end at a size that compute-sanitizer gets through in seconds.
name: small-gpu-cases
measure: {warmup: 0, repetitions: 1}
benchmarks:
  - workload: pow
    backend: cuda
    difficulty: 10
    prefix: ["Hello, world!", "a prefix that puts the digits across two blocks"]
  - {workload: plot, backend: cuda, k: 16, bucket_bits: [9, 13], nonce_bytes: [4, 5], folder: .}
  - {workload: nf, backend: cuda, rows: 700, columns: 150, convention: [identity, nongap]}
  - {workload: nf, backend: cuda, rows: 300, columns: 70, matrix: true}
  - {workload: precommit2, backend: cuda, nodes: 512, layers: [2, 11]}
  - {workload: precommit2, backend: cuda, nodes: 8192} # Too many for the kernel for few hashes.
