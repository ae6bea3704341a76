#include "services/http.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <future>
#include <regex>

#include "kalta/error.hpp"

namespace kalta::cli {

bool HttpService::Reply::is_passing_fault() const {
  // A token may be renewed.
  return status == 0 || status >= 500 || status == 401 || status == 403 || status == 408 ||
         status == 429;
}

std::string HttpService::Reply::fault() const {
  return status == 0 ? body : fmt::format("status {}", status);
}

HttpService::HttpService(const std::string& option, const std::string& url) : option_(option) {
  const std::regex form(R"((https?://(?:\[[0-9a-fA-F:]+\]|[-.\w]+)(?::\d{1,5})?)([/?][!-~]*)?)");
  std::smatch parts;
  if (url.size() > 4096 || !std::regex_match(url, parts, form)) {
    throw InvalidArgument(fmt::format(
        "--{} is no URL such as https://host:9090/path; a token goes in the environment, not in it",
        option));
  }
  origin_ = parts[1];
  path_ = parts[2];
  if (!path_.starts_with('/')) path_.insert(0, "/");
  static_cast<void>(token());
}

// A file is read each time, so that its token can be replaced.
std::string HttpService::token() const {
  std::string variable = "KALTA_" + option_ + "_TOKEN";
  std::ranges::transform(variable, variable.begin(),
                         [](unsigned char c) { return std::toupper(c); });
  const char* given = std::getenv(variable.c_str());
  std::string token = given != nullptr ? given : "";
  if (const char* path = std::getenv((variable + "_FILE").c_str());
      path != nullptr && !(std::ifstream(path) >> token))
    throw InvalidArgument(
        fmt::format("{}_FILE names {}, which holds no token that can be read", variable, path));
  if (std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; }))
    throw InvalidArgument(variable + " holds a space or a character that no token has");
  return token;
}

std::string HttpService::target(const std::string& path) const {
  return path.empty() ? path_ : path_.substr(0, path_.find_last_not_of('/') + 1) + path;
}

// In a thread of its own, so that a closed connection does not end the command as a closed pipe
// does.
template <class Send>
HttpService::Reply HttpService::request(int seconds, Send send) const {
  const auto run = [&]() -> Reply {
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
    httplib::Client client(origin_);
    client.enable_server_certificate_verification(true);
    client.set_connection_timeout(5);
    client.set_read_timeout(seconds);
    client.set_url_encode(false);
    if (const std::string bearer = token(); !bearer.empty()) client.set_bearer_token_auth(bearer);
    httplib::Result result = send(client);
    if (result) return {result->status, std::move(result->body)};
    const bool is_untrusted = result.error() == httplib::Error::SSLServerVerification;
    return {0, is_untrusted ? "its certificate cannot be verified"
                            : "no reply (" + to_string(result.error()) + ")"};
  };
  try {
    return std::async(std::launch::async, run).get();
  } catch (const InvalidArgument& error) {
    return {0, error.what()};
  }
}

HttpService::Reply HttpService::get(
    const std::string& path, const std::multimap<std::string, std::string>& parameters) const {
  // Prometheus gives a query two minutes.
  return request(130, [&](httplib::Client& client) {
    return client.Get(target(path), parameters, httplib::Headers());
  });
}

HttpService::Reply HttpService::post_json(const std::string& path, const std::string& body) const {
  return request(10, [&](httplib::Client& client) {
    return client.Post(target(path), body, "application/json");
  });
}

}  // namespace kalta::cli
