//! What can be worked out about a struct's keys while it is compiled, so that no load has to.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::model::Setting;

/// The hash table that the library's `KeyIndex::field` searches, with the same hash.
pub fn key_index(settings: &[Setting]) -> TokenStream {
    const FREE: [usize; 3] = [0; 3];
    let mut places = vec![FREE; (settings.len() * 3 / 2 + 1).next_power_of_two()];
    let (mut text, mask) = (String::new(), places.len() - 1);
    for (field, setting) in settings.iter().enumerate() {
        let key = setting.key.value();
        let hash = key.bytes().fold(0_u32, |hash, byte| hash.wrapping_mul(33) ^ u32::from(byte));
        let mut place = (hash.wrapping_mul(0x9e37_79b9) >> 12) as usize;
        while places[place & mask] != FREE {
            place += 1;
        }
        places[place & mask] = [text.len(), text.len() + key.len(), field];
        text += &key;
    }
    let places = places.into_iter().map(|place| {
        let numbers = place.map(Literal::usize_unsuffixed);
        quote!([#(#numbers),*])
    });
    quote!(__glue::KeyIndex { text: #text, places: &[#(#places),*] })
}

/// `maxFps` and `max_fps` are similar. The library then checks whether they share a variable.
pub fn has_similar_keys(settings: &[Setting]) -> bool {
    let letters = |setting: &Setting| {
        setting.key.value().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
    };
    settings.iter().map(letters).collect::<HashSet<_>>().len() < settings.len()
}
