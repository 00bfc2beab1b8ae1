// Function contracts.

#[kani::requires(divisor != 0)]
#[kani::ensures(|quotient| *quotient <= dividend)]
const fn divide(dividend: u8, divisor: u8) -> u8 { dividend / divisor }
const HALF: u8 = divide(8, 2);

#[kani::proof_for_contract(divide)]
fn precondition_is_assumed() { divide(kani::any(), kani::any()); assert_eq!(HALF, 4); } //~ PROVEN
#[kani::proof]
fn precondition_is_asserted_at_calls() { divide(1, kani::any()); } //~ VIOLATED precondition replayed
#[kani::proof]
#[kani::stub_verified(divide)]
fn precondition_is_asserted_of_a_stub() { divide(1, kani::any()); } //~ VIOLATED precondition replayed
#[kani::proof]
#[kani::stub_verified(divide)]
fn postcondition_is_known() { assert!(divide(9, 3) <= 9); } //~ PROVEN
#[kani::proof]
#[kani::stub_verified(divide)]
fn nothing_more_is_known() { assert!(divide(9, 3) == 3); } //~ VIOLATED assertion unreplayed
#[kani::proof_for_contract(divide)]
fn never_calls_its_function() {} //~ VACUOUS
#[kani::proof_for_contract(divide)]
fn never_meets_the_precondition() { if kani::any() { divide(1, 0); } } //~ VACUOUS

fn plain() {}
#[kani::proof_for_contract(plain)]
fn function_has_no_contract() { plain() } //~ UNSUPPORTED

macro_rules! give_up { () => { return 0 }; }
#[kani::ensures(|result| *result > 0)]
const fn positive(value: u8) -> u8 { if value == 200 { give_up!() } value | 1 }
#[kani::proof_for_contract(positive)]
fn hidden_return_is_checked() { positive(kani::any()); } //~ VIOLATED postcondition replayed
#[kani::proof]
fn postcondition_is_asserted_at_calls() { positive(kani::any()); } //~ VIOLATED postcondition replayed

#[kani::ensures(|result| *result == Some(value))]
fn counted(mut value: u8) -> Option<u8> { let kept = value; value = value.checked_add(0)? / 2; Some(kept.max(value)) }
#[kani::proof_for_contract(counted)]
fn clauses_see_parameters_on_entry() { counted(kani::any()); } //~ PROVEN

#[derive(kani::Arbitrary, Clone, Copy)]
struct Account { balance: u8, deposits: u8 }
impl Account {
    #[kani::requires(self.balance.checked_add(amount).is_some())]
    #[kani::modifies(&mut self.balance)]
    #[kani::ensures(|_| self.balance == old(self.balance) + amount)]
    fn deposit(&mut self, amount: u8) { self.balance += amount; }

    #[kani::modifies(&self.balance)]
    fn reset(&mut self) { *self = Account { balance: 0, deposits: 0 }; }

    #[kani::ensures(|emptied| emptied.balance == 0 && emptied.deposits == self.deposits)]
    fn emptied(mut self) -> Self { self.balance = 0; self }

    #[kani::ensures(|result| **result < 200)]
    fn clamped(&mut self) -> &mut u8 { if self.balance < 200 { &mut self.balance } else { Box::leak(Box::new(0)) } }
}
#[kani::proof_for_contract(Account::deposit)]
fn method_keeps_its_frame() { kani::any::<Account>().deposit(kani::any()); } //~ PROVEN
#[kani::proof_for_contract(Account::reset)]
fn method_leaves_its_frame() { kani::any::<Account>().reset(); } //~ VIOLATED frame-write
#[kani::proof_for_contract(Account::emptied)]
fn receiver_by_value_is_no_write() { kani::any::<Account>().emptied(); } //~ PROVEN
#[kani::proof_for_contract(Account::clamped)]
fn result_may_borrow() { kani::any::<Account>().clamped(); } //~ PROVEN
#[kani::proof]
#[kani::stub_verified(Account::deposit)]
fn stub_keeps_what_is_outside_the_frame() { //~ PROVEN
    let mut account = Account { balance: 1, deposits: 7 };
    account.deposit(2);
    assert!(account.balance == 3 && account.deposits == 7);
}
#[kani::proof]
#[kani::stub_verified(Account::clamped)]
fn stub_needs_an_arbitrary_result() { kani::any::<Account>().clamped(); } //~ UNSUPPORTED

#[kani::modifies(items)]
fn clear<T: Default>(items: &mut [T]) { items.iter_mut().for_each(|item| *item = T::default()); }
#[kani::proof_for_contract(clear)]
fn generic_function_and_slice() { clear(&mut kani::any::<[u16; 3]>()); } //~ PROVEN
#[kani::proof]
#[kani::stub_verified(clear)]
fn stub_forgets_all_of_a_slice() { let mut items = [0_u8; 3]; clear(&mut items); assert!(items[2] == 0); } //~ VIOLATED assertion

static mut CALLS: u8 = 0;
#[kani::requires(true)]
fn writes_a_static() { unsafe { CALLS = 1 } }
#[kani::proof_for_contract(writes_a_static)]
fn frame_is_empty_by_default() { writes_a_static() } //~ VIOLATED frame-write

#[kani::ensures(|result| *result == value)]
#[kani::recursion]
fn identity(value: u64) -> u64 { if value == 0 { 0 } else { identity(value - 1) + 1 } }
#[kani::proof_for_contract(identity)]
fn recursion_uses_the_contract() { identity(kani::any()); } //~ PROVEN

#[kani::requires(value != 3)]
#[kani::ensures(|_| true)]
fn descend(value: u8) { if value > 0 { descend(value - 1) } }
#[kani::proof_for_contract(descend)]
fn inner_calls_assume_nothing() { descend(kani::any_where(|&value| value < 6)); } //~ VIOLATED precondition replayed

#[kani::ensures(|result| *result == larger(b, a))]
fn larger(a: u8, b: u8) -> u8 {
    #[kani::proof_for_contract(larger)]
    fn clause_may_call_its_function() { larger(kani::any(), kani::any()); } //~ PROVEN
    a.max(b)
}

static mut TICKET: u8 = 0;
#[kani::modifies(&raw mut TICKET)]
#[kani::ensures(|ticket| *ticket == 1)]
fn first_ticket() -> u8 { unsafe { TICKET = TICKET.wrapping_add(1); TICKET } }
#[kani::proof_for_contract(first_ticket)]
fn statics_may_hold_anything() { first_ticket(); } //~ VIOLATED postcondition unreplayed
#[kani::proof_for_contract(first_ticket)]
fn harness_may_set_a_static() { unsafe { TICKET = 0 }; first_ticket(); } //~ PROVEN
#[kani::proof]
fn plain_harness_starts_afresh() { first_ticket(); } //~ PROVEN

static LIMIT: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
#[kani::ensures(|limited| *limited <= value)]
fn limited(value: u8) -> u8 { LIMIT.get().map_or(value, |&limit| value.min(limit)) }
#[kani::proof_for_contract(limited)]
fn invalid_states_of_statics_raise_no_alarm() { limited(kani::any()); } //~ PROVEN

trait Shrinks {
    #[kani::requires(value > 0)]
    #[kani::ensures(|less| *less < value)]
    fn shrink(&self, value: u8) -> u8 { value - 1 }
}
impl Shrinks for Account {}
#[kani::proof_for_contract(<Account as Shrinks>::shrink)]
fn provided_method() { kani::any::<Account>().shrink(kani::any()); } //~ PROVEN

#[kani::requires(alignment.is_power_of_two())]
#[kani::ensures(|down| down % alignment == 0 && down / alignment == address / alignment)]
fn align_down(address: u64, alignment: u64) -> u64 { address & !(alignment - 1) }
#[kani::proof_for_contract(align_down)]
fn any_alignment() { align_down(kani::any(), kani::any()); } //~ PROVEN
#[kani::proof]
fn not_every_divisor_is_an_alignment() { //~ VIOLATED assertion replayed
    let (address, divisor) = (kani::any::<u64>(), if kani::any() { 1 << (kani::any::<u8>() % 64) } else { 6 });
    assert!(address % divisor == address & (divisor - 1));
}
#[kani::proof]
fn quotients_by_an_alignment() { assert!(96_u64 / (1 << (kani::any::<u8>() % 64)) != 12); } //~ VIOLATED assertion replayed

macro_rules! with_a_fragment {
    ($two:expr) => {
        #[kani::requires($two * 2 == 4)]
        #[kani::ensures(|four| *four == $two * 2)]
        fn doubled() -> u8 { $two * 2 }
        #[derive(kani::Arbitrary)]
        struct Small { #[safety_constraint(*value == $two * 2)] value: u8 }
    };
}
with_a_fragment!(1 + 1);
#[kani::proof]
fn fragments_keep_their_brackets() { assert!(doubled() == 4 && kani::any::<Small>().value == 4); } //~ PROVEN

#[kani::ensures(|result| *result == value)]
#[kani::recursion]
fn relay<const LAST: bool>(value: u8) -> u8 { if LAST { 0 } else { relay::<true>(value) } }
#[kani::proof_for_contract(relay)]
fn recursion_assumes_nothing_of_other_instances() { relay::<false>(kani::any()); } //~ VIOLATED postcondition replayed

#[kani::modifies(out)]
unsafe fn report(out: *mut u8) { if !out.is_null() { unsafe { *out = 1 } } }
#[kani::proof]
#[kani::stub_verified(report)]
fn null_target_is_left_alone() { unsafe { report(std::ptr::null_mut()) } } //~ PROVEN

#[kani::ensures(|last| *last == old(items.clone()).into_iter().last())]
fn last_of(items: Vec<u8>) -> Option<u8> { items.last().copied() }
#[kani::proof_for_contract(last_of)]
fn old_value_may_be_consumed() { last_of(kani::vec::any_vec::<u8, 2>()); } //~ PROVEN

#[kani::modifies(text)]
fn shout(text: &mut str) { text.make_ascii_uppercase() }
#[kani::proof]
#[kani::stub_verified(shout)]
fn stub_makes_any_text() { let mut text = String::from("ab"); shout(&mut text); assert!(text != "é"); } //~ VIOLATED assertion
#[kani::proof]
#[kani::stub_verified(shout)]
fn stub_makes_only_text() { let mut text = String::from("a"); shout(&mut text); assert!(text.is_ascii()); } //~ PROVEN
