/// The arguments of a command, and its `new`.
#[doc(hidden)]
#[macro_export]
macro_rules! arguments {
    (
        $(#[doc = $doc:tt])+
        #[of($record:ident)]
        pub struct $args:ident {$(
            $(#[doc = $field_doc:tt])+
            $(#[narrowed($wire_name:tt, $own:ident $(, $cast:ident)?)])?
            pub $member:ident: $type:ty,
        )*}
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(dead_code, clippy::pedantic)]
        pub struct $args {$(
            $(#[doc = $field_doc])+
            pub $member: $type,
        )*}

        #[allow(dead_code, clippy::needless_update, clippy::pedantic)]
        impl $record {
            /// The command, with the scheme's defaults in its other fields.
            $($(#[doc = ::core::concat!("\n Panics if `", $wire_name, "` has a value with no name, too large for the field.")])?)*
            #[must_use]
            pub fn new(args: $args) -> Self {
                let _ = args;
                Self {
                    $($member: $crate::__first!(
                        $({ $crate::__private::narrow::<$own>(args.$member.0, $wire_name) $(as $cast)? })? { args.$member }
                    ),)*
                    ..::core::default::Default::default()
                }
            }
        }
    };
}

/// The messages that may answer a command.
#[doc(hidden)]
#[macro_export]
macro_rules! replies {
    (
        $(#[doc = $doc:tt])+
        $(#[ambiguous $ambiguous:tt])*
        pub enum $reply:ident {$(
            $(#[doc = $record_doc:tt])+
            $record:ident,
        )*}
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[allow(dead_code, clippy::large_enum_variant, clippy::style, clippy::pedantic)]
        pub enum $reply {$(
            $(#[doc = $record_doc])+
            $record($record),
        )*}

        impl $crate::Reply for $reply {
            fn decode(msg_id: u32, bytes: &[u8]) -> ::core::result::Result<Self, $crate::Error> {
                $crate::__by_id!(msg_id, bytes, read_from_bytes, [$($record)*] $($ambiguous)*)
            }
        }

        impl $crate::reply_status::ReplyStatus for $reply {
            fn code(&self) -> ::core::option::Option<i64> {
                match *self {
                    $(Self::$record(ref record) => $crate::reply_status::ReplyStatus::code(record),)*
                }
            }

            fn message(&self) -> ::core::option::Option<$crate::TextRef<'_>> {
                match *self {
                    $(Self::$record(ref record) => $crate::reply_status::ReplyStatus::message(record),)*
                }
            }
        }
    };
}
