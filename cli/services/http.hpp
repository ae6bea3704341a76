#pragma once

#include <map>
#include <string>

namespace kalta::cli {

/// A server that the user named. Nothing else is contacted: no proxy, and no redirect.
class HttpService {
 public:
  struct Reply {
    /// 0 if there was none, and `body` then says why.
    int status = 0;
    std::string body;

    [[nodiscard]] bool is_success() const { return status / 100 == 2; }
    /// Whether the same request may do better later.
    [[nodiscard]] bool is_passing_fault() const;
    [[nodiscard]] std::string fault() const;
  };

  /// `option` is that of the URL, such as "webhook". A bearer token is taken from the variable
  /// KALTA_WEBHOOK_TOKEN, or the file that KALTA_WEBHOOK_TOKEN_FILE names. Throws InvalidArgument
  /// for a URL or a token that cannot be used.
  HttpService(const std::string& option, const std::string& url);

  /// `path` follows that of the URL.
  [[nodiscard]] Reply get(const std::string& path,
                          const std::multimap<std::string, std::string>& parameters) const;
  [[nodiscard]] Reply post_json(const std::string& path, const std::string& body) const;

  /// For messages. It leaves out the path, which for a webhook is often the secret.
  [[nodiscard]] std::string name() const { return "the " + option_ + " at " + origin_; }

 private:
  [[nodiscard]] std::string token() const;
  [[nodiscard]] std::string target(const std::string& path) const;
  template <class Send>
  Reply request(int seconds, Send send) const;

  std::string option_;
  std::string origin_;
  std::string path_;
};

}  // namespace kalta::cli
