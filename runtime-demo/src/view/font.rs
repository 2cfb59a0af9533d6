//! A font of pen strokes, which is sharp at any size. It has capitals, digits and ASCII signs.

use tiny_skia::{Path, PathBuilder};

/// A glyph is 4 units wide and 6 high, and the next one starts this much further on.
const ADVANCE: f32 = 5.8;
const HEIGHT: f32 = 6.0;

/// Strokes are apart by spaces, and each is a run of points: a digit for x, then one for y.
#[rustfmt::skip]
const GLYPHS: &[(char, &str)] = &[
    ('A', "060110304146 0343"), ('B', "06003041423303 3344453606"), ('C', "4130100105163645"),
    ('D', "00304145360600"), ('E', "40000646 0333"), ('F', "400006 0333"),
    ('G', "41301001051636454323"), ('H', "0006 4046 0343"), ('I', "1030 2026 1636"),
    ('J', "4045361605"), ('K', "0006 401303 1346"), ('L', "000646"), ('M', "0600234046"),
    ('N', "06004640"), ('O', "100105163645413010"), ('P', "06003041423303"),
    ('Q', "100105163645413010 2446"), ('R', "06003041423303 2346"),
    ('S', "413010010213334445361605"), ('T', "0040 2026"), ('U', "000516364540"), ('V', "002640"),
    ('W', "0016233640"), ('X', "0046 4006"), ('Y', "002340 2326"), ('Z', "00400646"),
    ('0', "100105163645413010 2323"), ('1', "112026 1636"), ('2', "01103041420646"),
    ('3', "01103041423323 334445361605"), ('4', "36300444"), ('5', "400002324345361605"),
    ('6', "30100105163645443303"), ('7', "004016"), ('8', "13020110304142331304051636454433"),
    ('9', "16364541301001021343"), (' ', ""), ('.', "2626"), (',', "2517"), (':', "2222 2525"),
    (';', "2222 2517"), ('!', "2023 2626"), ('?', "01103041422324 2626"), ('-', "1333"),
    ('+', "0343 2125"), ('=', "0242 0444"), ('_', "0646"), ('/', "4006"), ('\\', "0046"),
    ('\'', "2021"), ('`', "1021"), ('"', "1011 3031"), ('(', "30212536"), (')', "10212516"),
    ('[', "30101636"), (']', "10303616"), ('{', "302122132425 2536"), ('}', "102122332425 2516"),
    ('<', "311335"), ('>', "113315"), ('%', "4006 0101 4545"), ('*', "2125 0244 4204"),
    ('#', "1115 3135 0242 0444"), ('|', "2026"), ('^', "122032"), ('~', "03123443"),
    ('&', "46021020310405162644"), ('@', "33232444413010010516 1636"), ('$', "41110244 443505 2026"),
];
const MISSING: &str = "0141460601";

pub(super) fn width(text: &str, size: f32) -> f32 {
    (text.chars().count() as f32 * ADVANCE - (ADVANCE - 4.0)).max(0.0) * size / HEIGHT
}

/// The pen's path for one line, with its top left corner at `left`, `top`.
pub(super) fn outline(text: &str, left: f32, top: f32, size: f32) -> Option<Path> {
    let (mut path, unit) = (PathBuilder::new(), size / HEIGHT);
    for (index, letter) in text.chars().enumerate() {
        let glyph = GLYPHS.iter().find(|(known, _)| *known == letter.to_ascii_uppercase());
        for stroke in glyph.map_or(MISSING, |(_, strokes)| strokes).split(' ') {
            for (step, [x, y]) in stroke.as_bytes().as_chunks().0.iter().enumerate() {
                let x = left + (index as f32 * ADVANCE + f32::from(x - b'0')) * unit;
                let y = top + f32::from(y - b'0') * unit;
                if step == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
            }
        }
    }
    path.finish()
}

/// `text`, cut to at most `letters`.
pub(super) fn shorten(text: &str, letters: usize) -> String {
    match text.chars().nth(letters) {
        Some(_) => text.chars().take(letters.saturating_sub(2)).chain("..".chars()).collect(),
        None => text.into(),
    }
}
