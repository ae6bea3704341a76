#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "command.hpp"

namespace httplib {
class Server;
}

namespace kalta::cli {

/// A web server for one person on this machine. It listens on loopback, and answers only requests
/// that carry its token and name it as their host and origin.
class LocalServer {
 public:
  struct Request {
    std::map<std::string, std::string> parameters;
    std::string body;

    /// Empty if it is absent.
    [[nodiscard]] std::string text(const std::string& name) const {
      return parameters.contains(name) ? parameters.at(name) : "";
    }
    /// Throws InvalidArgument if it is none.
    template <class Number>
    [[nodiscard]] Number number(const std::string& name) const {
      Number value{};
      Arguments::parse(name, text(name), value);
      return value;
    }
  };
  /// It returns the body of the answer, and runs on any thread. The message of what it throws is
  /// the body of a refusal.
  using Handler = std::function<std::string(const Request&)>;

  /// Port 0 stands for any that is free. Throws InvalidArgument if the port cannot be had.
  explicit LocalServer(int port);
  LocalServer(const LocalServer&) = delete;
  LocalServer& operator=(const LocalServer&) = delete;
  ~LocalServer();

  /// With the token.
  [[nodiscard]] std::string address() const;

  void get(const std::string& path, const std::string& type, Handler handler);
  void post(const std::string& path, Handler handler);

  /// Until the process ends.
  void serve();

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string token_;
  int port_ = 0;
};

}  // namespace kalta::cli
