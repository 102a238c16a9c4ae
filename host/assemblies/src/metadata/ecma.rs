//! The numbers that ECMA-335 gives to flags and codes. Each group cites its section of partition II.

/// The number of the only row of the `Assembly` table (22.2).
pub const ASSEMBLY_ROW: u32 = 1;
/// The number of the only row of the `Module` table (22.30).
pub const MODULE_ROW: u32 = 1;
/// The row number that refers to no row (22).
pub const NULL_ROW: u32 = 0;
/// A token holds its table in the bits above this many, and its row below (22).
pub const TOKEN_ROW_BITS: u32 = 24;
/// The `Sequence` of the `Param` row that describes a return value (22.33).
pub const RETURN_SEQUENCE: u32 = 0;

/// `TypeAttributes` (23.1.15).
pub mod type_flags {
    pub const VISIBILITY_MASK: u32 = 0x07;
    pub const PUBLIC: u32 = 0x01;
    pub const NESTED_PUBLIC: u32 = 0x02;
    pub const NESTED_FAMILY: u32 = 0x04;
    pub const NESTED_FAMILY_OR_ASSEMBLY: u32 = 0x07;
    pub const INTERFACE: u32 = 0x20;
    pub const ABSTRACT: u32 = 0x80;
    pub const SEALED: u32 = 0x100;
}

/// The access of a member, which methods (23.1.10) and fields (23.1.5) encode alike.
pub mod member_access {
    pub const MASK: u32 = 0x07;
    pub const FAMILY: u32 = 0x04;
    pub const FAMILY_OR_ASSEMBLY: u32 = 0x05;
    pub const PUBLIC: u32 = 0x06;
}

/// `MethodAttributes` (23.1.10).
pub mod method_flags {
    pub const STATIC: u32 = 0x10;
    pub const FINAL: u32 = 0x20;
    pub const VIRTUAL: u32 = 0x40;
    pub const NEW_SLOT: u32 = 0x100;
    pub const ABSTRACT: u32 = 0x400;
    pub const SPECIAL_NAME: u32 = 0x800;
}

/// `FieldAttributes` (23.1.5).
pub mod field_flags {
    pub const STATIC: u32 = 0x10;
    pub const INIT_ONLY: u32 = 0x20;
    pub const LITERAL: u32 = 0x40;
}

/// `ParamAttributes` (23.1.13).
pub mod parameter_flags {
    pub const IN: u32 = 0x01;
    pub const OUT: u32 = 0x02;
}

/// `GenericParamAttributes` (23.1.7), and the flag that .NET 9 added to them.
pub mod generic_flags {
    pub const VARIANCE_MASK: u32 = 0x03;
    pub const COVARIANT: u32 = 0x01;
    pub const CONTRAVARIANT: u32 = 0x02;
    pub const REFERENCE_TYPE: u32 = 0x04;
    pub const NOT_NULLABLE_VALUE_TYPE: u32 = 0x08;
    pub const DEFAULT_CONSTRUCTOR: u32 = 0x10;
    pub const ALLOW_BY_REF_LIKE: u32 = 0x20;
}

/// `MethodSemanticsAttributes` (23.1.12).
pub mod semantics {
    pub const SETTER: u32 = 0x01;
    pub const GETTER: u32 = 0x02;
}

/// The first byte of a method's signature (23.2.1).
pub mod calling_convention {
    pub const KIND_MASK: u8 = 0x0f;
    pub const DEFAULT: u8 = 0x00;
    pub const GENERIC: u8 = 0x10;
}

/// The layout of a custom attribute's value (23.3).
pub mod attribute_value {
    /// Starts a named argument that sets a field.
    pub const FIELD: u8 = 0x53;
    /// Starts a named argument that sets a property.
    pub const PROPERTY: u8 = 0x54;
    /// The argument is a `System.Type`.
    pub const TYPE: u8 = 0x50;
    /// The argument is an `object`.
    pub const BOXED: u8 = 0x51;
    /// The argument is of an enum, whose name follows.
    pub const ENUM: u8 = 0x55;
    pub const PROLOG_LENGTH: usize = 2;
    pub const NULL_STRING: u8 = 0xff;
}

/// The codes of types in signatures and constants (23.1.16).
pub mod element_type {
    pub const VOID: u8 = 0x01;
    pub const BOOLEAN: u8 = 0x02;
    pub const CHAR: u8 = 0x03;
    pub const I1: u8 = 0x04;
    pub const U1: u8 = 0x05;
    pub const I2: u8 = 0x06;
    pub const U2: u8 = 0x07;
    pub const I4: u8 = 0x08;
    pub const U4: u8 = 0x09;
    pub const I8: u8 = 0x0a;
    pub const U8: u8 = 0x0b;
    pub const R4: u8 = 0x0c;
    pub const R8: u8 = 0x0d;
    pub const STRING: u8 = 0x0e;
    pub const PTR: u8 = 0x0f;
    pub const BYREF: u8 = 0x10;
    pub const VALUETYPE: u8 = 0x11;
    pub const CLASS: u8 = 0x12;
    pub const VAR: u8 = 0x13;
    pub const ARRAY: u8 = 0x14;
    pub const GENERICINST: u8 = 0x15;
    pub const TYPEDBYREF: u8 = 0x16;
    pub const I: u8 = 0x18;
    pub const U: u8 = 0x19;
    pub const FNPTR: u8 = 0x1b;
    pub const OBJECT: u8 = 0x1c;
    pub const SZARRAY: u8 = 0x1d;
    pub const MVAR: u8 = 0x1e;
    pub const CMOD_REQD: u8 = 0x1f;
    pub const CMOD_OPT: u8 = 0x20;
}
