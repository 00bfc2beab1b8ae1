// std is full of unsafe code, and none of it may raise an alarm.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, LinkedList, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

fn three() -> [u8; 3] { [kani::any(), kani::any(), kani::any()] }

#[kani::proof]
fn vector() { //~ PROVEN
    let mut v: Vec<u8> = three().into_iter().filter(|n| n % 2 == 0).collect();
    v.extend([1, 3, 3, 5, 7, 9, 11, 13, 15]);
    v.insert(1, 4);
    v.dedup();
    v.retain(|&n| n != 5);
    v.drain(..2);
    v.shrink_to_fit();
    assert!(v.into_boxed_slice().last() == Some(&15));
}
#[kani::proof]
fn sorting() { //~ PROVEN
    let mut v = three().map(|n| (n, 0u32)).to_vec();
    v.sort();
    let mut long: Vec<u32> = (0..60).map(|n| n * 37 % 61).collect();
    long.clone().sort_unstable();
    long.sort();
    assert!(v.is_sorted() && long.is_sorted());
}
#[kani::proof]
fn text() { //~ PROVEN
    let mut s = String::from("a text that is longer than a few words, with an é in it: ");
    s.push(kani::any());
    assert!(!s.is_ascii() && s.find(':').is_some() && s.chars().count() == 58 && s.contains("words"));
    assert!(std::str::from_utf8(s.as_bytes()).is_ok());
}
#[kani::proof]
fn formatting() { //~ PROVEN
    let n: u8 = kani::any();
    assert!(n.to_string().parse() == Ok(n));
    assert!(format!("{:>6.2}|{:?}|{:#x}", 1.5, (Some("é\n"), 'c'), 255u128) == "  1.50|(Some(\"é\\n\"), 'c')|0xff");
    assert!("Straße".to_uppercase().replace("SS", "s") == "STRAsE" && "2.5e3".parse() == Ok(2500.0));
}
#[kani::proof]
fn ordered_set() { //~ PROVEN
    let mut set = BTreeSet::new();
    for _ in 0..3 { set.insert(kani::any::<u32>()); }
    assert!(set.first() <= set.last() && set.len() <= 3);
}
#[kani::proof]
fn ordered_map() { //~ PROVEN
    let mut map: BTreeMap<u8, String> = (0..30).map(|n| (n * 2, n.to_string())).collect();
    (0..10).for_each(|n| drop(map.remove(&(n * 4))));
    assert!(map.get(&(kani::any::<u8>() | 1)).is_none());
}
#[kani::proof]
fn hash_table() { //~ PROVEN
    let [a, b, c] = three();
    let mut map = HashMap::from([(a, 1u64), (b, 2)]);
    (0..3).for_each(|n| drop(map.insert(n, 0)));
    map.remove(&c);
    assert!(!map.contains_key(&c));
}
#[kani::proof]
fn queues() { //~ PROVEN
    let mut queue = VecDeque::from(three());
    queue.push_front(1);
    queue.rotate_left(2);
    queue.make_contiguous();
    let mut heap: BinaryHeap<u8> = queue.into_iter().collect::<LinkedList<_>>().into_iter().collect();
    assert!(heap.pop() >= heap.pop());
}
#[kani::proof]
fn sharing() { //~ PROVEN
    let shared: Rc<[u8]> = Rc::from(&three()[..]);
    let weak = Rc::downgrade(&shared);
    if kani::any() { drop(shared) }
    let locked = Arc::new(Mutex::new(weak.upgrade().map(|bytes| bytes[0])));
    let call: Box<dyn FnOnce() -> bool> = Box::new(move || locked.lock().is_ok());
    assert!(call());
}
#[kani::proof]
fn options_merge() { //~ PROVEN
    let parts = [(); 24].map(|()| kani::any::<u8>().checked_sub(9).map(|n| (n, Some(u32::from(n)))));
    assert!(parts.iter().flatten().all(|part| part.1 == Some(part.0.into())));
}
