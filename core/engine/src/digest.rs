use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::model::View;

/// A digest of JSON that does not depend on the order of keys, or on whether 1 is written 1.0.
pub fn digest(content: &impl Serialize) -> String {
    fn settle_numbers(json: &mut serde_json::Value) {
        match json {
            serde_json::Value::Number(number) => *json = number.as_f64().into(),
            serde_json::Value::Array(items) => items.iter_mut().for_each(settle_numbers),
            serde_json::Value::Object(fields) => fields.values_mut().for_each(settle_numbers),
            _ => {}
        }
    }
    let mut json = serde_json::to_value(content).unwrap_or_default();
    json.sort_all_objects();
    settle_numbers(&mut json);
    hex::encode(Sha256::digest(json.to_string()))
}

/// A digest of any number of stored values, in whatever order they are read.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn add(&mut self, view: &View, property: &str) {
        for value in view.values(property) {
            let own = Sha256::digest(format!("{} {property} {:?} {}", view.id(), value.language, value.identity()));
            self.0.iter_mut().zip(own).for_each(|(sum, byte)| *sum = sum.wrapping_add(byte));
        }
    }
}
