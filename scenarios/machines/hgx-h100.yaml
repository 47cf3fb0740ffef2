# Nodes of eight H100 on NVLink, with one 400 Gb/s port per GPU. See docs/rehearsal.md.
#
# The figures are those that public runs reached, and not the data sheet's. Each all-to-all is the
# line through the 32 MiB and 512 MiB rows of alltoall_perf.
#   [1] The nccl-tests logs of example-cluster01 in github.com/xxrjun/nccl-tests-cluster, at 455de4f.
#       They do not name the network adapter, but reach 49 GB/s per GPU between two nodes.
#   [2] The nccl-tests output for a DGX H100 in nccl/README.md of github.com/NVIDIA/dgxc-benchmarking.
#   [3] NCCL's all-reduce, timed through PyTorch on two nodes with InfiniBand, in the README of
#       github.com/drmysore/nebius-h100-16gpu-benchmark.
#   [4] scalemark's ceiling `collective` on eight ranks of an H100's host, a virtual machine with 16
#       Xeon CPUs and Open MPI. There is no such figure between nodes, so the all-reduce's applies.
name: HGX H100
source: public NCCL benchmarks in the GitHub repositories xxrjun/nccl-tests-cluster,
  NVIDIA/dgxc-benchmarking and drmysore/nebius-h100-16gpu-benchmark, and MPI's latency on an H100's host
exchange: nccl
ranks_per_node: 8
ports_per_node: 8
within_node:
  all_to_all: {rate: 324 GB/s, latency: 35 us}    # [1], one node
  all_reduce: {rate: 444 GB/s, latency: 17 us}    # [1] at 512 MiB; [2] at 1 KiB
  collective: {latency: 6.5 us}                   # [4]
between_nodes:
  all_to_all: {rate: 46.8 GB/s, latency: 325 us}  # [1], ten nodes
  all_reduce: {rate: 319 GB/s, latency: 88 us}    # [1], ten nodes, at 512 MiB; [3] at 1 MB
