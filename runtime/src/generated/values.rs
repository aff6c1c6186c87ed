/// The type of a list of named values, with a constant for each. `$kind` is `named_enum` or `named_flags`.
#[doc(hidden)]
#[macro_export]
macro_rules! values {
    (
        $(#[doc = $doc:tt])+
        $(#[derive $derives:tt])?
        #[list($kind:ident, $list:tt $(, $plain_data:ident)?)]
        $(#[fingerprint($fingerprint:literal)])?
        pub struct $type:ident(pub $repr:ident) {$(
            $(#[doc = $value_doc:tt])+
            $constant:ident = $number:literal => $label:tt $(under $mask:tt)?,
        )*}
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[derive $derives])?
        #[allow(dead_code, clippy::style, clippy::pedantic)]
        #[repr(transparent)]
        pub struct $type(pub $repr);

        #[allow(dead_code, clippy::pedantic)]
        impl $type {
            $($(#[doc = $value_doc])+ pub const $constant: Self = Self($number);)*
            const NAMES: &[(&str, Self)] = &[$(($label, Self::$constant)),*];
        }

        $crate::$kind!($type, $repr, $list $($(, ($label, $number, $mask))?)*);
        $(
            $crate::$plain_data!($type { 0 });
            impl $crate::__private::Wire for $type {
                const TYPE: ::core::option::Option<$crate::FieldType> = <$repr as $crate::__private::Wire>::TYPE;
            }
        )?
        $(impl $crate::__private::SharedList for $type {
            const FINGERPRINT: u64 = $fingerprint;
        })?
    };
}

/// Takes a list's type from a module of shared values, and proves that it is the list that this module was made for.
#[doc(hidden)]
#[macro_export]
macro_rules! use_values {
    ($(
        #[list($type:ident, $list:tt, fingerprint = $fingerprint:literal)]
        pub use $path:path $(as $alias:ident)?;
    )+) => {$(
        #[allow(clippy::pedantic)]
        pub use $path $(as $alias)?;

        const _: () = ::core::assert!(
            <$type as $crate::__private::SharedList>::FINGERPRINT == $fingerprint,
            ::core::concat!(
                "the shared list `", $list, "` differs from the one that this module was generated with; ",
                "generate both from the same values files",
            ),
        );
    )+};
}
