//! A small assembly for unit tests. Its source is `Widgets.cs`, in the folder above it.

pub const ASSEMBLY: &[u8] = include_bytes!("../../tests/fixtures/api/v1/Contoso.Widgets.dll");
pub const XML: &[u8] = include_bytes!("../../tests/fixtures/api/v1/Contoso.Widgets.xml");
