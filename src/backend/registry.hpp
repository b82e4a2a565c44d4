#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "backend/kernel_classifier.hpp"
#include "backend/profile.hpp"
#include "config/table.hpp"

namespace tracevet::backend {

/// What a trace shows about the back end that wrote it.
struct Evidence {
  std::set<std::string_view> calls;
  std::set<std::string_view> categories;
  std::set<std::string_view> header_keys;
  std::set<std::string_view> devices;
  bool has_device_activity = false;
};

/// The profiles in backends/, and the user's own.
class Registry {
 public:
  /// `user_profiles` is the `[backends]` table. A profile there replaces a built-in namesake.
  explicit Registry(const config::Table& user_profiles = {});

  const std::vector<Profile>& profiles() const { return profiles_; }
  /// Throws Error, with a suggestion, if there is none.
  const Profile& named(std::string_view name) const;
  /// What all back ends share: enough to tell calls and device work from the rest.
  const Profile& common() const { return common_; }
  const KernelClassifier& classifier() const { return classifier_; }

  const Profile& recognise(const Evidence& evidence) const;

 private:
  void add(std::string name, const config::Table& table);

  Profile common_;
  std::vector<Profile> profiles_;
  KernelClassifier classifier_;
};

}  // namespace tracevet::backend
