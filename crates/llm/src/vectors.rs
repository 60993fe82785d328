//! Embeddings in the shape of a chat, so that they are limited, retried and cached like any other call.
//!
//! A request has a message for each text. Its reply has a line for each vector, with a byte in hexadecimal for
//! each dimension: enough to rank by, and a tenth of what JSON takes.

use crate::ChatReply;

const MIDDLE: f32 = 127.0;

pub(super) fn reply(vectors: &[Vec<f32>]) -> ChatReply {
    let line = |vector: &Vec<f32>| {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        let bytes = vector.iter().map(|value| ((value / largest + 1.0) * MIDDLE).round() as u32);
        bytes
            .flat_map(|byte| [byte / 16, byte % 16])
            .filter_map(|digit| char::from_digit(digit, 16))
            .collect()
    };
    ChatReply { text: vectors.iter().map(line).collect::<Vec<String>>().join("\n"), ..ChatReply::default() }
}

/// Each of unit length.
pub fn read(reply: &ChatReply) -> Option<Vec<Vec<f32>>> {
    let vector = |line: &str| {
        let value = |at: usize| Some(f32::from(u8::from_str_radix(line.get(at..at + 2)?, 16).ok()?) - MIDDLE);
        let values: Vec<f32> = (0..line.len()).step_by(2).map(value).collect::<Option<_>>()?;
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(1.0);
        Some(values.into_iter().map(|value| value / length).collect())
    };
    reply.text.lines().map(vector).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(tacit_test_support::property_config())]
        #[test]
        fn a_vector_comes_back_with_unit_length_and_its_direction(given in prop::collection::vec(-9.0f32..9.0, 2..400)) {
            let back = read(&reply(std::slice::from_ref(&given))).unwrap().remove(0);
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            prop_assert!((dot(&back, &back) - 1.0).abs() < 1e-4);
            prop_assert!(dot(&given, &back) / dot(&given, &given).sqrt() > 0.9999);
        }
    }
}
