struct Trial {
  unsigned state;
  int rounds;
  unsigned digest = 0;

  int pick(unsigned count) { return ((state = state * 1664525u + 1013904223u) >> 16) % count; }
  void see(unsigned value) { digest = digest * 1000003u + value + 1; }
};

template <class Map> unsigned of_tree(Trial trial) {
  Map map;
  for (int round = 0; round < trial.rounds; round++) {
    int key = trial.pick(16);
    auto place = map.lower_bound(key);
    switch (trial.pick(6)) {
    case 0: trial.see(map.erase(key)); break;
    case 1: if (place != map.end()) trial.see(map.erase(place) == map.end()); break;
    case 2: map.emplace_hint(place, trial.pick(16), round); break;
    case 3: { Map copy = map; map.swap(copy); break; }
    default: map.emplace(key, round);
    }
    for (auto [key, value] : map) trial.see(key * 64 + value);
    for (auto back = map.rbegin(); back != map.rend(); ++back) trial.see(back->second);
  }
  return trial.digest;
}

unsigned of_map(Trial trial) { return of_tree<std::map<int, int>>(trial); }
unsigned of_multimap(Trial trial) { return of_tree<std::multimap<int, int>>(trial); }

// The order of iteration is unspecified, so it is kept out of the digest.
unsigned of_hash_map(Trial trial) {
  std::unordered_map<std::string, int> map;
  for (int round = 0; round < trial.rounds; round++) {
    std::string key(1 + trial.pick(2), 'a' + trial.pick(10));
    switch (trial.pick(5)) {
    case 0: trial.see(map.erase(key)); break;
    case 1: map.reserve(trial.pick(50)); break;
    default: trial.see(map[key] += round);
    }
    unsigned sum = 0;
    for (auto &entry : map) sum += entry.first[0] * entry.second;
    trial.see(sum + map.size());
  }
  return trial.digest;
}

unsigned of_list(Trial trial) {
  std::list<int> one, other;
  auto somewhere = [&](std::list<int> &list) { return std::next(list.begin(), trial.pick(list.size() + 1)); };
  for (int round = 0; round < trial.rounds; round++) {
    auto place = somewhere(one);
    switch (trial.pick(8)) {
    case 0: case 1: if (place != one.end()) one.erase(place); break;
    case 2: one.reverse(); break;
    case 3: one.swap(other); break;
    case 4: one.splice(place, other, somewhere(other), other.end()); break;
    case 5: one.sort(); break;
    default: one.insert(place, trial.pick(100));
    }
    for (int value : one) trial.see(value);
    for (auto back = other.rbegin(); back != other.rend(); ++back) trial.see(*back);
  }
  return trial.digest;
}

unsigned of_numerals(Trial trial) {
  for (int round = 0; round < trial.rounds; round++) {
    std::string text = std::array{"", " ", "-", "+", "x", "922337203685477580", "-922337203685477580"}[trial.pick(7)];
    for (int left = trial.pick(4); left > 0; left--) text += "0178 9-"[trial.pick(7)];
    char *end;
    errno = 0;
    long value = std::strtol(text.c_str(), &end, trial.pick(4) ? 10 : 8);
    for (long part : {value, value >> 32, end - text.c_str(), long(errno == ERANGE)}) trial.see(part);
    if (trial.pick(3) == 0) text = "184467440737095516" + std::to_string(10 + trial.pick(10));
    errno = 0;
    value = std::strtoul(text.c_str(), &end, 10);
    for (long part : {value, value >> 32, end - text.c_str(), long(errno == ERANGE)}) trial.see(part);
  }
  return trial.digest;
}
