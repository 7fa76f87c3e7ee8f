#include "base/os/offer.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "base/os/system.hpp"
#include "base/text.hpp"

namespace gantry::os {
namespace {

Descriptor open_socket() { return Descriptor(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0)); }

/// Calls `bind` or `connect` with the address of that number, in the abstract namespace.
bool at_address(int (*call)(int, const sockaddr*, socklen_t), const Descriptor& socket, std::uint64_t number) {
  sockaddr_un address{AF_UNIX, {}};
  text::join("gantry-", number).copy(&address.sun_path[1], sizeof address.sun_path - 1);
  return TEMP_FAILURE_RETRY(call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address)) == 0;
}

/// Whether the other end is of this user. If so, it has that long for each message.
bool trust(const Descriptor& connection, std::chrono::seconds patience) {
  ucred other{};
  socklen_t size = sizeof other;
  const timeval limit{patience.count(), 0};
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 && other.uid == geteuid() &&
         setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0;
}

/// One byte, and room for one descriptor.
struct Message {
  Message() = default;
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  ~Message() = default;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

class Counter {
 public:
  /// Never destroyed, since its thread never ends.
  static Counter& get() {
    static auto* const instance = new Counter;
    return *instance;
  }

  Offer::Name add(int descriptor) {
    const Offer::Name name{number_, random_number()};
    const std::lock_guard lock(mutex_);
    offers_.emplace(name.secret, descriptor);
    return name;
  }

  void remove(const Offer::Name& name) noexcept {
    const std::lock_guard lock(mutex_);
    offers_.erase(name.secret);
  }

 private:
  Counter() {
    if (!socket_ || !at_address(bind, socket_, number_) || listen(socket_.get(), SOMAXCONN) != 0)
      throw std::system_error(errno, std::generic_category(), "opening a socket for other processes");
    start_thread("gantry-share", [this] { serve(); }).detach();
    // A child that outlived this process would keep callers waiting.
    static int listening = socket_.get();
    on_fork_in_child([] { close(std::exchange(listening, -1)); });
  }

  [[noreturn]] void serve() {
    while (true) {
      const Descriptor caller(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!caller) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));  // The process may be out of descriptors.
      } else if (trust(caller, std::chrono::seconds(5))) {
        answer(caller);
      }
    }
  }

  void answer(const Descriptor& caller) {
    std::uint64_t secret = 0;
    if (TEMP_FAILURE_RETRY(recv(caller.get(), &secret, sizeof secret, 0)) != sizeof secret) return;
    const std::lock_guard lock(mutex_);
    const auto offer = offers_.find(secret);
    if (offer == offers_.end()) return;
    Message message;
    auto* part = reinterpret_cast<cmsghdr*>(message.control.data());
    part->cmsg_len = CMSG_LEN(sizeof(int));
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(part), &offer->second, sizeof(int));
    sendmsg(caller.get(), &message.header, MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  const std::uint64_t number_ = random_number();
  const Descriptor socket_ = open_socket();
  std::mutex mutex_;
  std::map<std::uint64_t, int> offers_;
};

}  // namespace

Offer::Offer(Descriptor descriptor)
    : descriptor_(std::move(descriptor)), name_(Counter::get().add(descriptor_.get())) {}

Offer::~Offer() { Counter::get().remove(name_); }

Descriptor Offer::take(const Name& name) {
  const Descriptor connection = open_socket();
  Message message;
  int taken = -1;
  if (connection && at_address(connect, connection, name.socket) && trust(connection, std::chrono::seconds(30)) &&
      send(connection.get(), &name.secret, sizeof name.secret, MSG_NOSIGNAL) == sizeof name.secret &&
      TEMP_FAILURE_RETRY(recvmsg(connection.get(), &message.header, MSG_CMSG_CLOEXEC)) == 1) {
    if (const cmsghdr* part = CMSG_FIRSTHDR(&message.header); part != nullptr && part->cmsg_type == SCM_RIGHTS)
      std::memcpy(&taken, CMSG_DATA(part), sizeof taken);
  }
  return Descriptor(taken);
}

}  // namespace gantry::os
