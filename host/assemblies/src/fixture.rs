//! A small assembly for unit tests. Its source is `Widgets.cs`, in the folder above it.

pub const ASSEMBLY: &[u8] = include_bytes!("../../tests/fixtures/api/v1/Contoso.Widgets.dll");
pub const XML: &[u8] = include_bytes!("../../tests/fixtures/api/v1/Contoso.Widgets.xml");

/// An assembly with attributes, extension blocks and rich comments. Its sources lie beside it.
pub const HARBOR: &[u8] = include_bytes!("../../tests/fixtures/harbor/Harbor.dll");
pub const HARBOR_XML: &[u8] = include_bytes!("../../tests/fixtures/harbor/Harbor.xml");
