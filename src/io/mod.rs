//! Text in and text out: file formats, drawings and reports. The analyses know nothing of this.

pub mod draw;
pub mod formats;
pub mod latex;
pub mod report;
