//! Ordinary code with no annotation. Try `surety check examples/orders.rs`.

pub struct Order {
    pub quantity: u64,
    pub price: u64,
}

/// What an order costs.
pub fn total(order: &Order) -> u64 {
    order.quantity * order.price
}

/// The mean price, rounded down.
pub fn mean_price(prices: &[u32]) -> u32 {
    let sum: u64 = prices.iter().map(|&price| u64::from(price)).sum();
    (sum / prices.len() as u64) as u32
}

/// The middle price, if there is any.
pub fn median_price(mut prices: Vec<u32>) -> Option<u32> {
    prices.sort();
    prices.get(prices.len() / 2).copied()
}

/// A price without its currency sign.
pub fn strip_currency(price: &str) -> &str {
    if price.is_empty() { price } else { &price[1..] }
}

/// The price less a discount.
///
/// # Panics
///
/// If `percent` is over 100.
pub fn discounted(price: u32, percent: u8) -> u32 {
    assert!(percent <= 100, "the discount is over 100%");
    (u64::from(price) * u64::from(100 - percent) / 100) as u32
}

/// How many boxes of twelve hold the items.
pub fn boxes(items: u64) -> u64 {
    items / 12 + u64::from(items % 12 != 0)
}
