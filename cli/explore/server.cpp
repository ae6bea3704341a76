#include "explore/server.hpp"

#include <fmt/core.h>
#include <httplib.h>
#include <sys/random.h>

#include <array>
#include <numeric>
#include <system_error>

namespace kalta::cli {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plain_text = "text/plain; charset=utf-8";
constexpr std::uint64_t most_body_bytes = 1 << 20;

std::string random_token() {
  std::array<std::uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof(bits)) != 0)
    throw std::system_error(errno, std::generic_category(), "there is no randomness for a token");
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

// Its time tells nothing of how much was right.
bool is_token(const std::string& given, const std::string& token) {
  return given.size() == token.size() &&
         std::inner_product(given.begin(), given.end(), token.begin(), 0, std::bit_or(),
                            std::bit_xor()) == 0;
}

struct Refusal {
  int status;
  const char* reason;
};

std::optional<Refusal> refusal_of(const httplib::Request& request, const std::string& token,
                                  int port) {
  // A page from elsewhere may have its own name resolve to this machine.
  const std::string host = request.get_header_value("Host");
  const std::string suffix = port == 80 ? "" : fmt::format(":{}", port);
  if (request.get_header_value_count("Host") != 1 ||
      (host != loopback + suffix && host != "localhost" + suffix))
    return {{403, "The host is not this server; use the address that kalta explore printed."}};
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
    return {{403, "The request comes from another page."}};
  if (!is_token(request.get_param_value("token"), token))
    return {{403, "The token is wrong; use the whole address that kalta explore printed."}};

  if (request.method != "GET" && request.method != "POST") return {{405, "Use GET or POST."}};
  // The size of any other body is only known once it has been read.
  if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
      (request.method == "POST" && !request.has_header("Content-Length")))
    return {{411, "Send the body as it is, with its length."}};
  if (std::strtoull(request.get_header_value("Content-Length").c_str(), nullptr, 10) >
      most_body_bytes)
    return {{413, "The request is over 1 MB."}};
  if (request.has_header("Range")) return {{416, "Ask for the whole answer."}};
  return std::nullopt;
}

httplib::Server::Handler answering(std::string type, LocalServer::Handler handler) {
  return [type = std::move(type), handler = std::move(handler)](const httplib::Request& request,
                                                                httplib::Response& response) {
    const auto refuse = [&](int status, const std::exception& error) {
      response.status = status;
      response.set_content(error.what(), plain_text);
    };
    try {
      response.set_content(handler({{request.params.begin(), request.params.end()}, request.body}),
                           type);
    } catch (const InvalidArgument& error) {
      refuse(400, error);
    } catch (const Cancelled& error) {
      refuse(409, error);
    } catch (const std::exception& error) {
      refuse(500, error);
    }
  };
}

}  // namespace

LocalServer::LocalServer(int port)
    : server_(std::make_unique<httplib::Server>()), token_(random_token()), port_(port) {
  if (port < 0 || port > 65535)
    throw InvalidArgument(fmt::format("--port is {}; use 1 to 65535, or 0 for any", port));
  // The library's own option would let another program share the port.
  server_->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    fcntl(socket, F_SETFD, FD_CLOEXEC);
  });
  server_->set_tcp_nodelay(true);
  // The body of a refused request is not read, and must not pass for the next.
  server_->set_keep_alive_max_count(1);
  server_->set_payload_max_length(most_body_bytes);
  server_->set_default_headers({{"Cache-Control", "no-store"},
                                {"X-Content-Type-Options", "nosniff"},
                                {"X-Frame-Options", "DENY"}});
  server_->set_pre_routing_handler(
      [this](const httplib::Request& request, httplib::Response& response) {
        const std::optional<Refusal> refusal = refusal_of(request, token_, port_);
        if (!refusal) return httplib::Server::HandlerResponse::Unhandled;
        response.status = refusal->status;
        response.set_content(refusal->reason, plain_text);
        return httplib::Server::HandlerResponse::Handled;
      });
  if (port == 0) port_ = server_->bind_to_any_port(loopback);
  if (port == 0 ? port_ < 0 : !server_->bind_to_port(loopback, port))
    throw InvalidArgument(
        fmt::format("port {} is in use or not allowed; use another --port", port));
}

LocalServer::~LocalServer() = default;

std::string LocalServer::address() const {
  return fmt::format("http://{}:{}/?token={}", loopback, port_, token_);
}

void LocalServer::get(const std::string& path, const std::string& type, Handler handler) {
  server_->Get(path, answering(type + "; charset=utf-8", std::move(handler)));
}

void LocalServer::post(const std::string& path, Handler handler) {
  server_->Post(path, answering(plain_text, std::move(handler)));
}

void LocalServer::serve() {
  if (!server_->listen_after_bind()) throw std::runtime_error("the server's socket has failed");
}

}  // namespace kalta::cli
