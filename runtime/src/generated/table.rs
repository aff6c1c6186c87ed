/// A record: the struct as written, its getters, the enum of its fields, its traits, and the proof of its layout.
///
/// A wrong offset or size does not compile:
///
/// ```
/// schemetool_runtime::table! {
///     /// A quote.
///     #[table(name = "quote", index = 0, size = 8, fields = QuoteField)]
///     #[repr(C, packed(4))]
///     pub struct Quote {
///         /// A side.
///         #[field(Dir, "dir", Signed(1), at = 0)]
///         pub dir: i8,
///         pub _pad0: schemetool_runtime::Padding<3>,
///         /// An amount.
///         #[field(Size, "size", Signed(4), at = 4, default = 1)]
///         pub size: i32,
///     }
/// }
/// assert_eq!(Quote::default().size(), 1);
/// ```
///
/// ```compile_fail,E0080
/// schemetool_runtime::table! {
///     /// A quote.
///     #[table(name = "quote", index = 0, size = 4, fields = QuoteField)]
///     #[repr(C, packed(4))]
///     pub struct Quote {
///         /// An amount.
///         #[field(Size, "size", Signed(4), at = 4)]
///         pub size: i32,
///     }
/// }
/// ```
///
/// ```compile_fail,E0080
/// schemetool_runtime::table! {
///     /// A quote.
///     #[table(name = "quote", index = 0, size = 8, fields = QuoteField)]
///     #[repr(C, packed(4))]
///     pub struct Quote {
///         /// An amount.
///         #[field(Size, "size", Signed(4), at = 0)]
///         pub size: i32,
///     }
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! table {
    (
        $(#[doc = $doc:tt])+
        $(#[derive $derives:tt])?
        #[table(name = $name:tt, index = $index:tt, $(msg_id = $msg_id:tt,)? size = $size:tt, fields = $field_id:ident)]
        $(#[stream_row($id:ident, $rev:ident, $act:ident)])?
        #[repr(C, packed(4))]
        pub struct $record:ident {$(
            $(#[doc = $field_doc:tt])+
            #[field($variant:ident, $wire_name:tt, $kind:ident $(($($shape:tt)*))?, at = $offset:tt $(, default = $default:expr)?)]
            $(#[read_as($read_type:ident $(, $read_cast:ident)*)])?
            $(#[shown_as($shown_type:ident $(, $shown_cast:ident)*)])?
            $(#[serde(with = $with:tt)])?
            pub $member:ident: $type:ty,
            $($(#[serde($skip:ident)])? pub $pad:ident: $pad_type:ty,)?
        )+}
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, PartialEq)]
        $(#[derive $derives])?
        #[allow(dead_code, clippy::style, clippy::pedantic)]
        #[repr(C, packed(4))]
        pub struct $record {$(
            $(#[doc = $field_doc])+
            $(#[serde(with = $with)])?
            pub $member: $type,
            $(#[doc(hidden)] $(#[serde($skip)])? pub $pad: $pad_type,)?
        )+}

        $crate::plain_data!($record { $($member $(, $pad)?),+ });
        const _: () = $crate::__private::assert_layout::<$record>($size, &[$(::core::mem::offset_of!($record, $member)),+]);

        // The scheme chose these names, so the lints about what a name promises do not apply.
        #[allow(dead_code, clippy::style, clippy::pedantic)]
        impl $record {$(
            $(#[doc = $field_doc])+
            #[must_use]
            pub const fn $member(&self) -> $crate::__first!($({ $read_type })? { $type }) {
                $($read_type)?(self.$member $($(as $read_cast)*)?)
            }
        )+}

        #[allow(clippy::approx_constant, clippy::needless_update, clippy::unreadable_literal)]
        impl ::core::default::Default for $record {
            fn default() -> Self {
                Self { $($($member: $default,)?)+ ..$crate::Plain::EMPTY }
            }
        }

        #[allow(clippy::pedantic)]
        impl ::core::fmt::Debug for $record {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::debug_members(
                    f,
                    ::core::stringify!($record $($member)+),
                    &[$(&$($shown_type)?(self.$member() $($(as $shown_cast)*)?)),+],
                )
            }
        }

        impl $crate::Message for $record {
            const NAME: &'static str = $name;
            const TABLE_INDEX: usize = $index;
            const MSG_ID: ::core::option::Option<u32> =
                $crate::__first!($({ ::core::option::Option::Some($msg_id) })? { ::core::option::Option::None });
            const FIELDS: &'static [$crate::Field] = &$crate::__private::fields([
                $(($wire_name, $crate::FieldType::$kind $(($($shape)*))?, $offset)),+
            ]);
            type FieldId = $field_id;
        }

        $(impl $crate::StreamRow for $record {
            fn repl_id(&self) -> i64 {
                $crate::__private::as_i64(self.$id)
            }
            fn repl_rev(&self) -> i64 {
                $crate::__private::as_i64(self.$rev)
            }
            fn repl_act(&self) -> i64 {
                $crate::__private::as_i64(self.$act)
            }
        })?

        #[doc = ::core::concat!("The fields of table `", $name, "`, for its NULL map.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(dead_code, clippy::style, clippy::pedantic)]
        pub enum $field_id {$(
            $(#[doc = $field_doc])+
            $variant,
        )+}

        impl ::core::convert::From<$field_id> for usize {
            fn from(field: $field_id) -> Self {
                field as Self
            }
        }
    };
}
