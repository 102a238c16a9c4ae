//! Declares a set of named numbers, which scoring reads in order and the fitting program by name.

/// Declares a struct with an `f32` for each feature. The text after a field is its name in an explanation.
macro_rules! features {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $label:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Default)]
        pub struct $name {
            $($(#[$doc])* pub $field: f32,)*
        }

        impl $name {
            /// How many features there are.
            pub const COUNT: usize = Self::LABELS.len();
            /// The fields' names, in order.
            pub const FIELDS: &[&str] = &[$(stringify!($field)),*];
            /// Their names for people.
            pub const LABELS: &[&str] = &[$($label),*];

            /// The numbers, in order.
            pub fn values(&self) -> [f32; Self::COUNT] {
                [$(self.$field),*]
            }
        }
    };
}

pub(super) use features;
