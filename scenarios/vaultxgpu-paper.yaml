# The experiments of Fatunmbi, Gandhi and Logan's VaultxGPU paper (arXiv:2606.14007), with its
# design as the `baseline` variant beside the tuned one. For one rank with a GPU and 16 cores.
# CUDA, SYCL on a GPU and SYCL on the CPU each take part where they are present.
name: vaultxgpu-paper
measure:
  warmup: 0
  repetitions: 7
benchmarks:
  # Time against K, T(k+1)/T(k) and the computing stages.
  - &on_gpus
    workload: plot
    backend: [cuda, sycl]
    sycl_device: gpu
    optional: true
    k: 27..31
    variant: tuned
    sink: discard
    ranks: 1
    measure: {warmup: 1}
  - <<: *on_gpus
    variant: baseline
    measure: {warmup: 0}

  # The stages with the write. As published, the baseline does not sync its file.
  - <<: *on_gpus
    k: 27..29
    variant: [tuned, baseline]
    sink: file
    sync: false
    folder: ../scratch
    measure: {repetitions: 3}

  # Time, speedup and efficiency against CPU threads, and every other device against one thread.
  # The paper does this at K=31, where one thread takes 45 minutes a plot. This is K=22, with the
  # eight slots a bucket of K=27, and nothing is extrapolated from it. To use the paper's size:
  # k: 31 and bucket_bits: 24.
  - workload: plot
    k: 22
    bucket_bits: 19
    variant: [tuned, baseline]
    sink: discard
    backend: cpu
    threads: [1, 2, 4, 8, 16]
    ranks: 1
  - <<: *on_gpus
    k: 22
    bucket_bits: 19
    variant: [tuned, baseline]
  - <<: &on_sycl_cpu
      workload: plot
      backend: sycl
      sycl_device: cpu
      optional: true
      variant: [tuned, baseline]
      sink: discard
      ranks: 1
    k: 22
    bucket_bits: 19

  # The paper also has K=31 on SYCL's CPU device, where the baseline takes minutes a plot.
  - <<: *on_sycl_cpu
    k: 27
