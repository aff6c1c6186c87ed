/// What a scheme has as a whole: the enum of its records, their handler, and the check of a live layout.
#[doc(hidden)]
#[macro_export]
macro_rules! records {
    (
        $(#[doc = $doc:tt])+
        $(#[ambiguous $ambiguous:tt])*
        pub enum $any:ident {$(
            $(#[doc = $record_doc:tt])+
            $record:ident => $method:ident,
        )*}
        pub trait $handler:ident;
        pub fn $verify:ident;
    ) => {
        $(#[doc = $doc])+
        #[derive(PartialEq)]
        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::style, clippy::pedantic))]
        pub enum $any<'a> {$(
            $(#[doc = $record_doc])+
            $record(&'a $record),
        )*}

        $crate::__copy!($any<'_>);

        impl ::core::fmt::Debug for $any<'_> {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match *self {
                    $(Self::$record(record) => $crate::__private::show_record(::core::stringify!($record), record, f),)*
                }
            }
        }

        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::pedantic))]
        impl<'a> $any<'a> {
            const __TABLES: &'static [$crate::__private::Table] = &[$($crate::__private::Table::of::<$record>()),*];

            /// Borrows `bytes` as a record of the table at `msg_index`.
            ///
            /// # Errors
            /// If there is no such table, or the length or alignment is wrong.
            #[inline]
            pub fn decode(msg_index: usize, bytes: &'a [u8]) -> ::core::result::Result<Self, $crate::Error> {
                match msg_index {
                    $(<$record as $crate::Message>::TABLE_INDEX => $crate::Message::ref_from_bytes(bytes).map(Self::$record),)*
                    _ => ::core::result::Result::Err($crate::Error::UnknownIndex(msg_index)),
                }
            }

            /// Like `decode`, but copies to `buffer` if `bytes` are misaligned or lack tail padding.
            ///
            /// # Errors
            /// If there is no such table, or the length is wrong.
            #[inline]
            pub fn decode_buffered(
                msg_index: usize,
                bytes: &'a [u8],
                buffer: &'a mut $crate::AlignedBuffer,
            ) -> ::core::result::Result<Self, $crate::Error> {
                $crate::__private::decode_buffered(Self::decode, Self::__TABLES, msg_index, bytes, buffer)
            }

            /// Borrows `bytes` as a record of the table that has `msg_id`.
            ///
            /// # Errors
            /// If no table or several have the id, or the length or alignment is wrong.
            #[inline]
            pub fn decode_by_id(msg_id: u32, bytes: &'a [u8]) -> ::core::result::Result<Self, $crate::Error> {
                $crate::__by_id!(msg_id, bytes, ref_from_bytes, [$($record)*] $($ambiguous)*)
            }

            /// Calls the handler's method for this record's table.
            #[inline]
            pub fn dispatch(self, handler: &mut (impl $handler + ?::core::marker::Sized)) {
                match self {
                    $(Self::$record(record) => handler.$method(record),)*
                }
            }
        }

        /// Receives records from [`Record::dispatch`]. Implement the methods that you need.
        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::pedantic))]
        pub trait $handler {
            $(
                $(#[doc = $record_doc])+
                fn $method(&mut self, record: &$record) {
                    self.on_other($any::$record(record));
                }
            )*

            /// A record whose own method is not implemented. By default it is ignored.
            fn on_other(&mut self, record: $any<'_>) {
                let _ = record;
            }
        }

        /// Checks that a stream opened with the layout compiled here. Call it at each opening.
        ///
        /// # Errors
        /// Names the first table and field that differ.
        #[allow(dead_code)]
        #[cfg_attr(clippy, allow(clippy::pedantic))]
        pub fn $verify(live: &$crate::Layout) -> ::core::result::Result<(), $crate::LayoutError> {
            $crate::__private::verify(live, $any::__TABLES)
        }
    };
}

/// Picks the record that has this message id, and makes its variant from `bytes` with `read`.
#[doc(hidden)]
#[macro_export]
macro_rules! __by_id {
    ($msg_id:ident, $bytes:ident, $read:ident, [$($record:ident)*] $(($id:tt, $first:tt, $second:tt))*) => {{
        let _ = $bytes;
        #[allow(unreachable_patterns)]
        match ::core::option::Option::Some($msg_id) {
            $(::core::option::Option::Some($id) => {
                ::core::result::Result::Err($crate::Error::AmbiguousId { id: $id, tables: &[$first, $second] })
            })*
            $(<$record as $crate::Message>::MSG_ID => $crate::Message::$read($bytes).map(Self::$record),)*
            _ => ::core::result::Result::Err($crate::Error::UnknownId($msg_id)),
        }
    }};
}
