//! Handling of text that needs neither the library nor the network.

pub mod address;
pub mod anchors;
pub mod document;
pub mod filler;
pub mod html;
pub mod locale;
pub mod paging;
pub mod passages;
pub mod releases;
pub mod shorten;
