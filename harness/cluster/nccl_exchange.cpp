#include <fmt/ranges.h>
#include <nccl.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <sstream>
#include <thread>
#include <vector>

#include "harness/cluster/nccl_log.hpp"
#include "harness/cluster/team_exchange.hpp"
#include "harness/cluster/team_state.hpp"
#include "kernels/common/cuda.hpp"

namespace scalemark {
namespace {

void check_nccl(ncclResult_t result, const char* call) {
  if (result != ncclSuccess && result != ncclInProgress) {
    throw std::runtime_error(fmt::format("{} failed: {} {}", call, ncclGetErrorString(result),
                                         ncclGetLastError(nullptr)));
  }
}

/// Aborting frees as much as destroying does, but never waits for a peer that may be dead.
struct Abort {
  void operator()(ncclComm_t communicator) const {
    if (const ncclResult_t result = ncclCommAbort(communicator); result != ncclSuccess) {
      std::fprintf(stderr, "scalemark: ncclCommAbort failed: %s\n", ncclGetErrorString(result));
    }
  }
};

/// Non-blocking, since NCCL waits for ever after a failure unless someone polls and aborts.
class Connection final : public NcclTeam {
 public:
  Connection(Team& team, Device& device) : team_(team), earlier_failures_(team.state().failures()) {
    capture_nccl_log();
    // Otherwise NCCL connects each algorithm when a transfer of some size first chooses it.
    static_cast<void>(setenv("NCCL_RUNTIME_CONNECT", "0", 0));
    ncclUniqueId id{};
    if (team.is_leader()) {
      check_nccl(ncclGetUniqueId(&id), "ncclGetUniqueId");
    }
    std::string bytes(id.internal, sizeof id.internal);
    team.broadcast(bytes);
    std::memcpy(id.internal, bytes.data(), sizeof id.internal);
    run(nullptr, [&](ncclComm_t /*none yet*/) {
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.blocking = 0;
      const ncclResult_t result =
          ncclCommInitRankConfig(&created_, team.size(), id, team.rank(), &config);
      handle_.reset(created_);
      check_nccl(result, "ncclCommInitRankConfig");
    });
    greet_all_peers(device);
    learn_transports();
  }

  bool is_usable() const override { return team_.state().failures() == earlier_failures_; }

  const std::string& transports() const override { return transports_; }

  std::unique_ptr<Exchange> exchange_on(Device& device) override;

  /// Returns when what `enqueue` asked of NCCL is complete, on `queue` if there is one.
  void run(Queue* queue, const std::function<void(ncclComm_t)>& enqueue) {
    if (is_aborted_) {
      throw std::runtime_error("an earlier NCCL operation has failed");
    }
    try {
      enqueue(handle_.get());
      while (is_in_progress()) {
        std::this_thread::yield();
      }
      if (queue != nullptr) {
        queue->mark().wait(Waiting::spin, [this] { is_in_progress(); });
      }
    } catch (...) {
      is_aborted_ = true;
      handle_.reset();
      take_nccl_log();
      throw;
    }
  }

 private:
  /// NCCL connects two ranks at the first transfer between them.
  void greet_all_peers(Device& device) {
    constexpr std::size_t words = 1024;
    const Buffer buffer = device.allocate((team_.size() + 1) * words * sizeof(std::uint32_t));
    device.fill(buffer.data(), 0, buffer.bytes());
    auto* const own = buffer.as<std::uint32_t>();
    std::vector<Transfer> sends;
    std::vector<Transfer> receives;
    for (int peer = 0; peer < team_.size(); ++peer) {
      sends.push_back({peer, own, words * sizeof *own});
      receives.push_back({peer, own + (peer + 1) * words, words * sizeof *own});
    }
    const std::unique_ptr<Exchange> exchange = exchange_on(device);
    exchange->all_to_all(sends, receives);
    exchange->sum(own, words);
  }

  void learn_transports() {
    std::set<std::string> all;
    const std::string own = fmt::format("{}", fmt::join(nccl_transports_in(take_nccl_log()), "\n"));
    for (const std::string& of_rank : team_.gather(own)) {
      std::istringstream lines(of_rank);
      for (std::string name; std::getline(lines, name);) {
        all.insert(name);
      }
    }
    transports_ = fmt::format("{}", fmt::join(all, ", "));
  }

  /// Whether NCCL has yet to queue its kernels. Throws after any failure.
  bool is_in_progress() const {
    team_.state().watch();
    ncclResult_t state = ncclSuccess;
    check_nccl(ncclCommGetAsyncError(handle_.get(), &state), "ncclCommGetAsyncError");
    check_nccl(state, "NCCL");
    return state == ncclInProgress;
  }

  Team& team_;
  int earlier_failures_;
  std::string transports_;
  bool is_aborted_ = false;
  ncclComm_t created_ = nullptr;  ///< Up to version 2.17, NCCL writes it after the call returns.
  std::unique_ptr<std::remove_pointer_t<ncclComm_t>, Abort> handle_;
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(Connection& connection, Device& device)
      : connection_(connection), queue_(device.add_queue()) {
    // NCCL moves data with kernels, which would otherwise start after all queued blocks of work.
    cuda::give_priority(*queue_);
  }

  void all_to_all(std::span<const Transfer> sends, std::span<const Transfer> receives,
                  const Event& after) override {
    run(after, [&](ncclComm_t nccl, cudaStream_t stream) {
      check_nccl(ncclGroupStart(), "ncclGroupStart");
      for (const auto& [peer, data, bytes] : sends) {
        check_nccl(ncclSend(data, bytes, ncclUint8, peer, nccl, stream), "ncclSend");
      }
      for (const auto& [peer, data, bytes] : receives) {
        check_nccl(ncclRecv(data, bytes, ncclUint8, peer, nccl, stream), "ncclRecv");
      }
      check_nccl(ncclGroupEnd(), "ncclGroupEnd");
    });
  }

  void sum(std::uint32_t* values, std::size_t count, const Event& after) override {
    run(after, [&](ncclComm_t nccl, cudaStream_t stream) {
      check_nccl(ncclAllReduce(values, values, count, ncclUint32, ncclSum, nccl, stream),
                 "ncclAllReduce");
    });
  }

 private:
  void run(const Event& after, const std::function<void(ncclComm_t, cudaStream_t)>& enqueue) {
    connection_.run(queue_.get(), [&](ncclComm_t nccl) {
      queue_->after(after);
      enqueue(nccl, cuda::stream_of(*queue_));
    });
  }

  Connection& connection_;
  std::shared_ptr<Queue> queue_;
};

std::unique_ptr<Exchange> Connection::exchange_on(Device& device) {
  return std::make_unique<Exchange>(team_, device, std::make_unique<NcclTransport>(*this, device));
}

}  // namespace

std::unique_ptr<NcclTeam> connect_nccl(Team& team, Device& device) {
  return std::make_unique<Connection>(team, device);
}

std::optional<std::string> nccl_version() {
  int code = 0;
  check_nccl(ncclGetVersion(&code), "ncclGetVersion");
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

}  // namespace scalemark
