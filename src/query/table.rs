//! Declares a struct of parameters as a table. Flags, help, Python's keywords and query strings all read
//! such tables, so a parameter is declared nowhere else.

/// Each entry is a parameter's meaning, its key and its field. Unless it is a switch, there follow the
/// values that it [takes](super::Takes), and any list of its choices. Other fields come after `and`.
macro_rules! parameters {
    (
        $(#[$attribute:meta])* $visible:vis struct $struct:ident {$(
            #[doc = $meaning:literal] $(#[$of_field:meta])*
            $key:literal $name:ident: $type:ty $(= $takes:ident($value:literal) $(of $choices:expr)?)?,
        )*} $(and { $($other:tt)* })?
    ) => {
        $(#[$attribute])*
        $visible struct $struct {
            $(#[doc = $meaning] $(#[$of_field])* pub $name: $type,)*
            $($($other)*)?
        }

        #[cfg(feature = "service")]
        impl $crate::query::Parameters for $struct {
            const TABLE: &[$crate::query::Parameter<Self>] = &[$($crate::query::Parameter {
                key: $key,
                meaning: $meaning,
                takes: [$($crate::query::Takes::$takes($value),)? $crate::query::Takes::Nothing][0],
                choices: || [$($($choices.map(|choice| choice.to_string()).into(),)?)? Vec::new()].concat(),
                read: |all, texts| $crate::query::FromTexts::from_texts(texts).map(|value| all.$name = value),
            }),*];
        }
    };
}

pub(crate) use parameters;
