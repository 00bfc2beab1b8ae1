// Collections, smart pointers and the user's own types.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, VecDeque};
use std::rc::Rc;

enum List { Nil, Cons(i32, Box<List>) }
struct Tree { key: u8, left: Option<Box<Tree>>, right: Option<Box<Tree>> }
enum Expr { Number(i32), Negate(Box<Expr>), Add(Box<Expr>, Box<Expr>), Divide(Box<Expr>, Box<Expr>) }
enum Json { Null, Flag(bool), Text(String), Array(Vec<Json>) }
#[derive(Clone, Copy)]
enum Op { Push(i8), Pop, Add, Swap }
struct Config { name: String, host: String, paths: Vec<String>, port: Option<u16>, retries: u8, weights: Vec<u32> }
struct Item { name: String, cents: u32, count: u8 }
type Grid = Vec<Vec<u8>>;
trait Area { fn area(&self) -> u32; }
struct Square(u16);
struct Strip(u16);
impl Area for Square { fn area(&self) -> u32 { self.0 as u32 * self.0 as u32 } }
impl Area for Strip { fn area(&self) -> u32 { self.0 as u32 } }

fn length(list: &List) -> usize { match list { List::Nil => 0, List::Cons(_, rest) => 1 + length(rest) } } //~ VERIFIED
fn total(list: &List) -> i32 { match list { List::Nil => 0, List::Cons(x, rest) => x + total(rest) } } //~ UNGUARDED
fn height(tree: &Tree) -> u8 { 1 + tree.left.as_deref().map_or(0, height).max(tree.right.as_deref().map_or(0, height)) } //~ VERIFIED
fn leftmost(tree: &Tree) -> u8 { if tree.right.is_some() { tree.left.as_ref().unwrap().key } else { tree.key } } //~ BUG
fn find(mut tree: Option<&Tree>, key: u8) -> bool { while let Some(t) = tree { if t.key == key { return true; } tree = if key < t.key { t.left.as_deref() } else { t.right.as_deref() }; } false } //~ VERIFIED
fn evaluate(e: &Expr) -> i32 { match e { Expr::Number(n) => *n, Expr::Negate(a) => -evaluate(a), Expr::Add(a, b) => evaluate(a) + evaluate(b), Expr::Divide(a, b) => evaluate(a) / evaluate(b) } } //~ BUG
fn evaluate_checked(e: &Expr) -> Option<i32> { match e { Expr::Number(n) => Some(*n), Expr::Negate(a) => evaluate_checked(a)?.checked_neg(), Expr::Add(a, b) => evaluate_checked(a)?.checked_add(evaluate_checked(b)?), Expr::Divide(a, b) => evaluate_checked(a)?.checked_div(evaluate_checked(b)?) } } //~ VERIFIED
fn nodes(json: &Json) -> usize { match json { Json::Array(items) => 1 + items.iter().map(nodes).sum::<usize>(), _ => 1 } } //~ VERIFIED
fn run(ops: &[Op]) -> Option<i32> { let mut st: Vec<i32> = Vec::new(); for op in ops { match op { Op::Push(x) => st.push(*x as i32), Op::Pop => { st.pop()?; } Op::Add => { let (a, b) = (st.pop()?, st.pop()?); st.push(a + b); } Op::Swap => { let n = st.len(); if n >= 2 { st.swap(n - 1, n - 2); } } } } st.pop() } //~ VERIFIED
fn run_carelessly(ops: &[Op]) -> usize { let mut st = vec![0]; for op in ops { match op { Op::Push(x) => st.push(*x), Op::Pop => { st.pop(); } _ => { let n = st.len(); st.swap(0, n - 1); } } } st.len() } //~ BUG
fn describe(c: &Config) -> usize { c.name.len() + c.host.len() + c.paths.iter().map(String::len).sum::<usize>() + c.port.unwrap_or(80) as usize } //~ VERIFIED
fn share(c: &Config) -> u32 { c.weights.first().map_or(0, |w| w / c.retries as u32) } //~ BUG
fn consume(c: Config) -> String { c.name } //~ VERIFIED
fn bill(items: &[Item]) -> u64 { items.iter().filter(|i| !i.name.is_empty()).map(|i| i.cents as u64 * i.count as u64).sum() } //~ VERIFIED
fn dearest(mut items: Vec<Item>) -> Option<String> { items.sort_by_key(|i| Reverse(i.cents)); items.into_iter().next().map(|i| i.name) } //~ VERIFIED
fn transpose(g: &Grid) -> Grid { if g.is_empty() { return vec![]; } (0..g[0].len()).map(|c| g.iter().map(|row| row[c]).collect()).collect() } //~ BUG
fn flatten(g: Grid) -> Vec<u8> { g.into_iter().flatten().collect() } //~ VERIFIED
fn grid_sum(g: &Grid) -> u32 { g.iter().flatten().map(|&x| x as u32).sum() } //~ VERIFIED
fn trace(m: [[i16; 3]; 3]) -> i32 { (0..3).map(|i| m[i][i] as i32).sum() } //~ VERIFIED
fn neighbour(m: &[[u8; 4]; 4], r: usize, c: usize) -> u8 { if r < 4 && c < 4 { m[r][(c + 1) % 4] } else { 0 } } //~ VERIFIED
fn search(a: &[i32], key: i32) -> Option<usize> { let (mut lo, mut hi) = (0, a.len()); while lo < hi { let mid = (lo + hi) / 2; if a[mid] == key { return Some(mid); } if a[mid] < key { lo = mid + 1 } else { hi = mid } } None } //~ VERIFIED
fn search_inclusive(a: &[i32], key: i32) -> bool { if a.is_empty() { return false; } let (mut lo, mut hi) = (0, a.len() - 1); while lo <= hi { let mid = (lo + hi) / 2; if a[mid] == key { return true; } if a[mid] < key { lo = mid + 1 } else { hi = mid - 1 } } false } //~ BUG
fn insert_sorted(mut a: Vec<i32>, x: i32) -> Vec<i32> { let at = a.binary_search(&x).unwrap_or_else(|at| at); a.insert(at, x); a } //~ VERIFIED
fn bubble(a: &mut [i64]) { for i in 0..a.len() { for j in 0..a.len() - 1 - i { if a[j] > a[j + 1] { a.swap(j, j + 1); } } } assert!(a.is_sorted()); } //~ VERIFIED
fn quick(a: &mut [u32]) { if a.len() < 2 { return; } let last = a.len() - 1; let mut i = 0; for j in 0..last { if a[j] <= a[last] { a.swap(i, j); i += 1; } } a.swap(i, last); let (l, r) = a.split_at_mut(i); quick(l); quick(&mut r[1..]); } //~ VERIFIED
fn merge(a: &[i32], b: &[i32]) -> Vec<i32> { let (mut i, mut j, mut out) = (0, 0, Vec::new()); while i < a.len() && j < b.len() { if a[i] <= b[j] { out.push(a[i]); i += 1; } else { out.push(b[j]); j += 1; } } out.extend_from_slice(&a[i..]); out.extend_from_slice(&b[j..]); out } //~ VERIFIED
fn rotate(a: &mut [u16], k: usize) { if !a.is_empty() { let k = k % a.len(); a.rotate_left(k); } } //~ VERIFIED
fn drain(mut a: Vec<u8>, from: usize, to: usize) -> Vec<u8> { if to <= a.len() { a.drain(from..to); } a } //~ BUG
fn keep_odd(mut a: Vec<u64>) -> Vec<u64> { a.retain(|x| x % 2 == 1); a.dedup(); a } //~ VERIFIED
fn histogram(xs: &[u8]) -> u8 { let mut n = [0u8; 256]; for &x in xs { n[x as usize] += 1; } n.into_iter().max().unwrap() } //~ VERIFIED
fn follow(next: &[usize]) -> usize { let mut at = 0; for _ in 0..next.len() { at = next[at]; } at } //~ BUG
fn payload(packet: &[u8]) -> Option<&[u8]> { let (&n, rest) = packet.split_first()?; rest.get(..n as usize) } //~ VERIFIED
fn two_sum(xs: &[i32], target: i64) -> Option<(usize, usize)> { let mut seen = HashMap::new(); for (i, &x) in xs.iter().enumerate() { if let Some(&j) = seen.get(&target.wrapping_sub(x as i64)) { return Some((j, i)); } seen.insert(x as i64, i); } None } //~ VERIFIED
fn mode(xs: &[u32]) -> u32 { let mut m = HashMap::new(); for x in xs { *m.entry(x).or_insert(0) += 1; } *m.into_iter().max_by_key(|e| e.1).unwrap().0 } //~ BUG
fn shared(a: &[u16], b: &[u16]) -> usize { let (x, y): (HashSet<_>, HashSet<_>) = (a.iter().collect(), b.iter().collect()); x.len() - x.intersection(&y).count() } //~ VERIFIED
fn ordered_gap(xs: &[u32]) -> u32 { let s: BTreeSet<u32> = xs.iter().copied().collect(); s.last().zip(s.first()).map_or(0, |(hi, lo)| hi - lo) } //~ VERIFIED
fn between(xs: &[u8], lo: u8, hi: u8) -> usize { xs.iter().map(|x| (*x, ())).collect::<BTreeMap<_, _>>().range(lo..hi).count() } //~ BUG
fn groups(xs: &[i32]) -> BTreeMap<i32, Vec<i32>> { let mut m: BTreeMap<i32, Vec<i32>> = BTreeMap::new(); for &x in xs { m.entry(x.rem_euclid(3)).or_default().push(x); } m } //~ VERIFIED
fn top_gap(xs: Vec<u32>) -> Option<u32> { let mut h = BinaryHeap::from(xs); Some(h.pop()? - h.pop()?) } //~ VERIFIED
fn reachable(edges: &[(u8, u8)]) -> usize { let mut seen = [false; 4]; let mut q = VecDeque::from([0usize]); let mut n = 0; while let Some(v) = q.pop_front() { if std::mem::replace(&mut seen[v], true) { continue; } n += 1; q.extend(edges.iter().filter(|e| e.0 as usize == v).map(|e| e.1 as usize % 4)); } n } //~ VERIFIED
fn unshare(keep: bool) -> u8 { let a = Rc::new(7); let _b = keep.then(|| a.clone()); Rc::try_unwrap(a).unwrap() } //~ BUG
fn log(xs: &[u8]) -> usize { let l = Rc::new(RefCell::new(Vec::new())); let n = Cell::new(0); for x in xs { l.clone().borrow_mut().push(*x); n.set(n.get() + 1); } let len = l.borrow().len(); n.get() - len } //~ VERIFIED
fn areas(sides: &[u16]) -> u64 { let v: Vec<Box<dyn Area>> = sides.iter().map(|&s| if s % 2 == 0 { Box::new(Square(s)) as Box<dyn Area> } else { Box::new(Strip(s)) }).collect(); v.iter().map(|a| a.area() as u64).sum() } //~ VERIFIED
fn settle(r: Result<Box<u32>, (char, bool)>) -> u32 { match r { Ok(x) => *x, Err((c, true)) => c as u32, Err(_) => unreachable!() } } //~ BUG
fn knapsack(weights: &[u8], values: &[u16]) -> u32 { let mut best = [0u32; 9]; for (&w, &v) in weights.iter().zip(values) { for c in (w as usize..9).rev() { best[c] = best[c].max(best[c - w as usize] + v as u32); } } best[8] } //~ VERIFIED
fn sieve(n: u8) -> usize { let n = n as usize; let mut p = vec![true; n + 1]; for i in 2..=n { if p[i] { for j in (i * i..=n).step_by(i) { p[j] = false; } } } p.iter().skip(2).filter(|x| **x).count() } //~ VERIFIED
// Input shapes meet again under induction, and none may be lost.
fn late_shape(v: &[Vec<u8>]) { if v.len() == 2 && v[1].len() == 2 { let mut i = 0u32; while i < 3_000_000 { i += 1; } panic!() } } //~ BUG
