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
///         #[field(Dir, "dir", at = 0)]
///         pub dir: i8,
///         pub _pad0: schemetool_runtime::Padding<3>,
///         /// An amount.
///         #[field(Size, "size", at = 4, default = 1)]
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
///         #[field(Size, "size", at = 4)]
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
///         #[field(Size, "size", at = 0)]
///         pub size: i32,
///     }
/// }
/// ```
///
/// Nor does a gap, which would leave bytes uninitialised:
///
/// ```compile_fail,E0080
/// schemetool_runtime::table! {
///     /// A quote.
///     #[table(name = "quote", index = 0, size = 8, fields = QuoteField)]
///     #[repr(C, packed(4))]
///     pub struct Quote {
///         /// A side.
///         #[field(Dir, "dir", at = 0)]
///         pub dir: i8,
///         /// An amount.
///         #[field(Size, "size", at = 1)]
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
        $(#[stream_row($id:ident $(.$id_number:tt)?, $rev:ident $(.$rev_number:tt)?, $act:ident $(.$act_number:tt)?)])?
        #[repr(C, packed(4))]
        pub struct $record:ident {$(
            $(#[doc = $field_doc:tt])+
            #[field($variant:ident, $wire_name:tt, at = $offset:tt $(, type = $declared:expr)? $(, default = $default:expr)?)]
            $(#[read_as($read_type:ident $(, $read_cast:ident)*)])?
            $(#[shown_as($shown_type:ident $(, $shown_cast:ident)*)])?
            $(#[serde(with = $with:tt)])?
            pub $member:ident: $type:ty,
            $($(#[serde($skip:ident)])? pub $pad:ident: $pad_type:ty,)?
        )+}
    ) => {
        $(#[doc = $doc])+
        $(#[derive $derives])?
        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::style, clippy::pedantic))]
        #[repr(C, packed(4))]
        pub struct $record {$(
            $(#[doc = $field_doc])+
            $(#[serde(with = $with)])?
            pub $member: $type,
            $(#[doc(hidden)] $(#[serde($skip)])? pub $pad: $pad_type,)?
        )+}

        // The scheme chose these names, so the lints about what a name promises do not apply.
        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::style, clippy::pedantic))]
        impl $record {
            const __MEMBERS: &'static [$crate::__private::Member] = &[$(
                $crate::__private::Of::<$type>::MEMBER
                    $(.declared_as($declared))?
                    $(.shown_by($crate::__show_as!($type, $read_type $(, $read_cast)*)))?
                    $(.shown_by($crate::__show_as!($type, $shown_type $(, $shown_cast)*)))?,
                $($crate::__private::Of::<$pad_type>::MEMBER,)?
            )+];

            $(
                $(#[doc = $field_doc])+
                #[must_use]
                pub const fn $member(&self) -> $crate::__first!($({ $read_type })? { $type }) {
                    $($read_type)?(self.$member $($(as $read_cast)*)?)
                }
            )+
        }

        $crate::__copy!($record);

        const _: () = $crate::__private::assert_layout::<$record>(
            $record::__MEMBERS,
            $size,
            &[$($offset),+],
            ::core::concat!($name, " " $(, $wire_name, " ")+),
        );

        // SAFETY: `Of` takes only plain types, and the assertion above rules out a gap between them.
        unsafe impl $crate::Plain for $record {
            const EMPTY: Self = $crate::__private::empty(Self::__MEMBERS);
        }

        #[cfg_attr(clippy, allow(clippy::approx_constant, clippy::unreadable_literal))]
        impl ::core::default::Default for $record {
            fn default() -> Self {
                $crate::__with_defaults!($($($member: $default,)?)+)
            }
        }

        impl ::core::fmt::Debug for $record {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::show(Self::__MEMBERS, self, ::core::stringify!($record $($member)+), f)
            }
        }

        $crate::__partial_eq!($record $($derives)?);

        impl $crate::Message for $record {
            const NAME: &'static str = $name;
            const TABLE_INDEX: usize = $index;
            const MSG_ID: ::core::option::Option<u32> =
                $crate::__first!($({ ::core::option::Option::Some($msg_id) })? { ::core::option::Option::None });
            const FIELDS: &'static [$crate::Field] = &$crate::__private::fields(Self::__MEMBERS, [$($wire_name),+]);
            type FieldId = $field_id;
        }

        $(#[cfg_attr(clippy, allow(clippy::cast_possible_wrap, clippy::unnecessary_cast))]
        impl $crate::StreamRow for $record {
            fn repl_id(&self) -> i64 {
                self.$id $(.$id_number as i64)?
            }
            fn repl_rev(&self) -> i64 {
                self.$rev $(.$rev_number as i64)?
            }
            fn repl_act(&self) -> i64 {
                self.$act $(.$act_number as i64)?
            }
        })?

        #[doc = ::core::concat!("The fields of table `", $name, "`, for its NULL map.")]
        #[derive(PartialEq)]
        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::style, clippy::pedantic))]
        pub enum $field_id {$(
            $(#[doc = $field_doc])+
            $variant,
        )+}

        $crate::__copy!($field_id);

        impl ::core::cmp::Eq for $field_id {}

        impl ::core::fmt::Debug for $field_id {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                $crate::__private::show_variant(::core::stringify!($($variant)+), *self as usize, f)
            }
        }

        impl ::core::convert::From<$field_id> for usize {
            fn from(field: $field_id) -> Self {
                field as Self
            }
        }
    };
}

/// Prints a member's bytes as the named value that these casts lead to.
#[doc(hidden)]
#[macro_export]
macro_rules! __show_as {
    ($type:ty, $list:ident $(, $cast:ident)*) => {
        |bytes, f| ::core::fmt::Debug::fmt(&$list($crate::__private::from_wire::<$type>(bytes) $(as $cast)*), f)
    };
}

/// An empty record with these members set.
#[doc(hidden)]
#[macro_export]
macro_rules! __with_defaults {
    () => { $crate::Plain::EMPTY };
    ($($member:ident: $default:expr,)+) => {{
        let mut record: Self = $crate::Plain::EMPTY;
        $(record.$member = $default;)+
        record
    }};
}

/// A record's `PartialEq`, unless it has a list of derives: the generator then puts it there.
#[doc(hidden)]
#[macro_export]
macro_rules! __partial_eq {
    ($record:ident $derives:tt) => {};
    ($record:ident) => {
        impl ::core::cmp::PartialEq for $record {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::__private::equal(Self::__MEMBERS, self, other)
            }
        }
    };
}
