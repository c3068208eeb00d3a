//! Checks an encoded message against the contract before prost reads it.
//!
//! prost skips unknown fields, which would answer another question than the one that was asked, and
//! it allocates for any number of repeated items.

use std::collections::HashMap;
use std::sync::LazyLock;

use prost::Message;
use prost_types::field_descriptor_proto::Type;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto,
    FileDescriptorSet,
};

use super::fields::{Fields, Value};
use crate::Error;
use crate::base::error::error;
use crate::base::search::pause;

/// The most fields in one message, its boards and queens tasks apart, and in one queens task.
const MAX_FIELDS: usize = 1 << 20;
/// About a millisecond of decoding.
const PIECE_BYTES: usize = 32 << 10;

/// By full name, with a leading dot.
#[derive(Default)]
struct Schema {
    messages: HashMap<String, DescriptorProto>,
    enums: HashMap<String, EnumDescriptorProto>,
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let mut schema = Schema::default();
    for file in FileDescriptorSet::decode(crate::wire::DESCRIPTORS).expect("build.rs wrote it").file
    {
        let full_name = |name: &str| format!(".{}.{name}", file.package());
        schema
            .messages
            .extend(file.message_type.iter().map(|item| (full_name(item.name()), item.clone())));
        schema
            .enums
            .extend(file.enum_type.iter().map(|item| (full_name(item.name()), item.clone())));
    }
    schema
});

/// Decodes a message of the contract, and refuses whatever the contract does not have.
/// Pieces of a message merge into the whole, so it pauses between them.
pub(super) async fn decode<M: Message + Default>(
    full_name: &str,
    bytes: &[u8],
) -> Result<M, Error> {
    let (mut message, mut fields) = (M::default(), Fields::new(bytes));
    let (mut start, mut count) = (0, 0);
    loop {
        while fields.offset() - start < PIECE_BYTES && fields.next()?.is_some() {}
        let piece = &bytes[start..fields.offset()];
        check(&SCHEMA.messages[full_name], piece, &mut count)?;
        message.merge(piece).map_err(|cause| error!(Malformed, "{cause}"))?;
        start = fields.offset();
        if start == bytes.len() {
            return Ok(message);
        }
        pause().await;
    }
}

fn check(message: &DescriptorProto, bytes: &[u8], count: &mut usize) -> Result<(), Error> {
    let (name, mut fields) = (message.name(), Fields::new(bytes));
    while let Some((number, value)) = fields.next()? {
        count_field(count, name)?;
        let Some(field) = message.field.iter().find(|field| field.number() as u64 == number) else {
            return Err(error!(Unsupported, "this worker does not know field {number} of {name}"));
        };
        match (field.r#type(), value) {
            (Type::Message, Value::Delimited(inner)) => {
                check(&SCHEMA.messages[field.type_name()], inner, count)?
            }
            (Type::Enum | Type::Uint32, Value::Delimited(mut packed)) => {
                while !packed.is_empty() {
                    // A solution's columns are bounded by their bytes, and may be a million.
                    if field.r#type() == Type::Enum {
                        count_field(count, name)?;
                    }
                    let value = prost::encoding::decode_varint(&mut packed);
                    check_value(field, name, value.map_err(|cause| error!(Malformed, "{cause}"))?)?;
                }
            }
            (Type::Enum | Type::Uint32, Value::Varint(value)) => check_value(field, name, value)?,
            _ => {}
        }
    }
    Ok(())
}

fn count_field(count: &mut usize, message: &str) -> Result<(), Error> {
    *count += 1;
    if *count > MAX_FIELDS {
        return Err(error!(
            OverLimit,
            "a {message} is over the limit of {MAX_FIELDS} fields in one task"
        ));
    }
    Ok(())
}

fn check_value(field: &FieldDescriptorProto, message: &str, value: u64) -> Result<(), Error> {
    let (shown, name) = (value as i64, field.name());
    let is_known = |known: &EnumValueDescriptorProto| known.number() as u64 == value;
    match field.r#type() {
        // prost would cut it to 32 bits.
        Type::Uint32 if u32::try_from(value).is_err() => {
            Err(error!(Malformed, "{message}.{name} is {shown}, which is no uint32"))
        }
        Type::Enum if !SCHEMA.enums[field.type_name()].value.iter().any(is_known) => {
            Err(error!(Unsupported, "this worker does not know value {shown} of {message}.{name}"))
        }
        _ => Ok(()),
    }
}
