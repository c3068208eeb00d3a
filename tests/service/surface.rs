//! What callers are written against.

use prost::Message;

use crate::support::{assert_snapshot, run};

#[test]
fn the_wire_contract() {
    let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    let file =
        prost_types::FileDescriptorSet::decode(&descriptors[..]).unwrap().file.pop().unwrap();
    let mut lines = vec![format!("package {}", file.package())];
    for (service, rpc) in file
        .service
        .iter()
        .flat_map(|service| service.method.iter().map(move |rpc| (service.name(), rpc)))
    {
        let streams = [rpc.client_streaming(), rpc.server_streaming()];
        lines.push(format!(
            "{service}.{} {} {} streams {streams:?}",
            rpc.name(),
            rpc.input_type(),
            rpc.output_type()
        ));
    }
    for message in &file.message_type {
        lines.extend(message.field.iter().map(|field| {
            let oneof =
                field.oneof_index.map_or("", |index| message.oneof_decl[index as usize].name());
            let kind =
                format!("{:?} {:?} {} {oneof}", field.label(), field.r#type(), field.type_name());
            format!("{}.{} = {} {}", message.name(), field.name(), field.number(), kind.trim())
        }));
    }
    lines.extend(
        file.enum_type
            .iter()
            .flat_map(|kind| &kind.value)
            .map(|value| format!("{} = {}", value.name(), value.number())),
    );
    assert_snapshot("tests/samples/surface-wire.txt", &(lines.join("\n") + "\n"));
}

#[test]
fn every_flag_of_serve_has_a_variable() {
    let help = run("serve -h", "").exits(0).text().to_owned();
    assert_eq!(help.matches("\n      --").count(), help.matches("[env:").count(), "{help}");
}

#[test]
fn completions_have_the_flags() {
    assert!(run("completions bash", "").text().contains("--board-column"));
}
