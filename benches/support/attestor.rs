//! What the benchmarks against Attestor's checker share.

use std::path::Path;

/// The option by which the peer reads this file.
pub fn peer_flag(file: &Path) -> &'static str {
    if file.extension().is_some_and(|e| e == "sid") { "-sid" } else { "-g" }
}
