//! JSON Schemas of both formats, from the types that read them.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::secondary::{Ground, Place};
use super::value::{Color, Extras, Located, OneOr, TableOr};

pub(crate) fn of<T: JsonSchema>() -> String {
    // Draft 7 is the one that TOML editors know.
    let generator = SchemaSettings::draft07().with_transform(RecursiveTransform(as_read)).into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<T>().as_value())
}

/// What the reader adds to the types: unknown keys are errors, and one name stands for a list of one. TOML has no null.
fn as_read(schema: &mut Schema) {
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|key, value| key != "writeOnly" && key != "format" && !(key == "default" && value.is_null()));
    if fields.contains_key("properties") {
        fields.insert("additionalProperties".into(), false.into());
    }
    let mut kinds: Vec<Value> = fields
        .get("type")
        .into_iter()
        .flat_map(|kind| kind.as_array().cloned().unwrap_or(vec![kind.clone()]))
        .collect();
    kinds.retain(|kind| kind != "null");
    if fields.get("items").is_some_and(|item| item["type"] == "string" || item["anyOf"][0]["type"] == "string") {
        kinds.push("string".into());
    }
    if !kinds.is_empty() {
        fields.insert("type".into(), if kinds.len() == 1 { kinds.remove(0) } else { kinds.into() });
    }
    if let Some(Value::Array(mut choices)) = fields.shift_remove("anyOf") {
        choices.retain(|choice| *choice != json!({ "type": "null" }));
        // An editor points at the very key inside an `allOf`, and at the whole table in an `anyOf`.
        fields.insert(if choices.len() == 1 { "allOf" } else { "anyOf" }.into(), choices.into());
    }
}

macro_rules! inline_schema {
    ($(impl [$($generics:tt)*] $name:ty => |$generator:pat_param| $schema:expr;)*) => {$(
        impl<$($generics)*> JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

inline_schema! {
    impl [T: JsonSchema] Located<T> => |generator| generator.subschema_for::<T>();
    impl [S: JsonSchema, T: JsonSchema] TableOr<S, T> =>
        |generator| json_schema!({ "anyOf": [generator.subschema_for::<S>(), generator.subschema_for::<T>()] });
    impl [const N: usize] OneOr<N> =>
        |_| json_schema!({ "type": ["number", "array"], "items": { "type": "number" }, "minItems": N, "maxItems": N });
    impl [] Color => |_| json_schema!({
        "type": ["string", "array"], "pattern": "^#[0-9a-fA-F]{6}$",
        "items": { "type": "number", "minimum": 0, "maximum": 1 }, "minItems": 3, "maxItems": 3,
    });
    impl [] Extras => |_| json_schema!({ "type": "object", "description": "Anything, for your own tools." });
    impl [] Ground => |_| json_schema!({ "type": ["number", "boolean"] });
    impl [] Place => |generator| generator.subschema_for::<TableOr<String, [f64; 3]>>();
}
