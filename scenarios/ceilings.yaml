# Measures the limits of this machine. Give its result to `report` together with other results from
# the same machine. The report then shows their cases as shares of these limits. A limit applies only
# to the rank count that it was measured on.
name: ceilings
measure:
  warmup: 1
  repetitions: 7
benchmarks:
  - workload: ceilings
    resource: [integer, integer_logic, integer_multiply, tensor_1bit, device_memory, pcie]
    ranks: doubling

  # Use --set folder=... to measure the file system that the plots go to.
  - workload: ceilings
    resource: disk_write
    folder: ../scratch
    ranks: doubling
    measure: {warmup: 0, repetitions: 3}

  # The smallest size gives the latency and the largest the bandwidth.
  - workload: ceilings
    resource: [all_to_all, all_reduce]
    bytes: [64, 64KiB, 64MiB]
    exchange: [auto, mpi]
    ranks: doubling

  # The hosts do these, so the GPUs play no part.
  - {workload: ceilings, resource: collective, backend: cpu, threads: 1, ranks: doubling}
