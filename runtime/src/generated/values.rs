/// The type of a list of named values, with a constant for each. `$kind` is `named_enum` or `named_flags`.
#[doc(hidden)]
#[macro_export]
macro_rules! values {
    (
        $(#[doc = $doc:tt])+
        $(#[derive $derives:tt])?
        #[list($kind:ident, $list:tt $(, $plain_data:ident)?)]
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
    };
}
