// The parts of libstdc++'s containers that are not in its headers, for the engine. A replay uses the real ones.

#include <list>
#include <set>
#include <unordered_set>

extern "C" {
[[noreturn]] void __surety_fail(const char *kind, const char *message);
[[noreturn]] void __surety_unsupported(const char *what);

// Whether a clause or helper may look at the value of a hash.
extern const bool __surety_sees_hashes;
}

// Sets and maps. Only a comparator with effects can see a tree's balance, so these are plain search trees. Every
// node is black but the header, whose parent, left and right are the root, the least node and the greatest.

using Node = std::_Rb_tree_node_base;
using Side = Node *Node::*;
constexpr Side LEFT = &Node::_M_left, RIGHT = &Node::_M_right;

static bool is_header(const Node *node) { return node->_M_color == std::_S_red; }

static Node *furthest(Node *node, Side side) {
  while (node->*side) node = node->*side;
  return node;
}

// The next node towards `ahead`, or the header after the greatest.
static Node *neighbour(const Node *node, Side ahead, Side behind) {
  const char *leaves = "an iterator leaves its set or map";
  if (is_header(node)) {
    if (ahead == RIGHT || !node->_M_parent) __surety_fail("bounds", leaves);
    return node->*behind;
  }
  if (node->*ahead) return furthest(node->*ahead, behind);
  while (!is_header(node->_M_parent) && node->_M_parent->*ahead == node) node = node->_M_parent;
  if (ahead == LEFT && is_header(node->_M_parent)) __surety_fail("bounds", leaves);
  return node->_M_parent;
}

static void replace(Node *old, Node *successor) {
  Node *parent = old->_M_parent;
  (is_header(parent) ? parent->_M_parent : parent->_M_left == old ? parent->_M_left : parent->_M_right) = successor;
  if (successor) successor->_M_parent = parent;
}

static void attach(Node *parent, Side side, Node *child) {
  parent->*side = child;
  child->_M_parent = parent;
}

namespace std {

Node *_Rb_tree_increment(Node *node) throw() { return neighbour(node, RIGHT, LEFT); }
Node *_Rb_tree_decrement(Node *node) throw() { return neighbour(node, LEFT, RIGHT); }
const Node *_Rb_tree_increment(const Node *node) throw() { return neighbour(node, RIGHT, LEFT); }
const Node *_Rb_tree_decrement(const Node *node) throw() { return neighbour(node, LEFT, RIGHT); }

void _Rb_tree_insert_and_rebalance(const bool is_left, Node *node, Node *parent, Node &header) throw() {
  *node = {_S_black, parent, nullptr, nullptr};
  if (parent == &header) {
    header._M_parent = header._M_left = header._M_right = node;
    return;
  }
  Side side = is_left ? LEFT : RIGHT;
  parent->*side = node;
  if (header.*side == parent) header.*side = node;
}

Node *_Rb_tree_rebalance_for_erase(Node *const node, Node &header) throw() {
  if (node->_M_left && node->_M_right) attach(furthest(node->_M_right, LEFT), LEFT, node->_M_left);
  replace(node, node->_M_right ? node->_M_right : node->_M_left);
  Node *root = header._M_parent;
  header._M_left = root ? furthest(root, LEFT) : &header;
  header._M_right = root ? furthest(root, RIGHT) : &header;
  return node;
}

// Hash tables keep one bucket, so that equality alone decides a lookup.

size_t _Hash_bytes(const void *, size_t, size_t) {
  if (__surety_sees_hashes) __surety_unsupported("the value of `std::hash` for a string or a floating-point number");
  return 0;
}

namespace __detail {

size_t _Prime_rehash_policy::_M_next_bkt(size_t) const { return 1; }
pair<bool, size_t> _Prime_rehash_policy::_M_need_rehash(size_t, size_t, size_t) const { return {false, 0}; }

// Lists are rings through their header.

using Link = _List_node_base;

static void join(Link *first, Link *second) {
  first->_M_next = second;
  second->_M_prev = first;
}

void Link::_M_hook(Link *const before) noexcept {
  join(before->_M_prev, this);
  join(this, before);
}

void Link::_M_unhook() noexcept { join(_M_prev, _M_next); }

void Link::_M_transfer(Link *const first, Link *const end) noexcept {
  if (this == end) return;
  Link *last = end->_M_prev;
  join(first->_M_prev, end);
  join(_M_prev, first);
  join(last, this);
}

void Link::_M_reverse() noexcept {
  Link *link = this;
  do {
    std::swap(link->_M_next, link->_M_prev);
    link = link->_M_prev;
  } while (link != this);
}

void Link::swap(Link &one, Link &other) noexcept {
  Link spare;
  auto move = [](Link &from, Link &to) {
    join(&to, &to);
    if (from._M_next != &from) to._M_transfer(from._M_next, &from);
  };
  move(one, spare);
  move(other, one);
  move(spare, other);
}

} // namespace __detail
} // namespace std
