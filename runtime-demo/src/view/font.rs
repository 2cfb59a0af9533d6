//! A font of pen strokes, which is sharp at any size. It has ASCII, and Latin letters with accents.

use tiny_skia::{Path, PathBuilder};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A glyph is 4 units wide and 6 high, and the next one starts this much further on.
const ADVANCE: f32 = 5.8;
const HEIGHT: f32 = 6.0;

/// Strokes are apart by spaces, and each is a run of points: a digit for x, then one for y. The
/// baseline is at 6, and small letters reach up to 2.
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
    ('a', "12324346 4414051646"), ('b', "0006364543 433202"), ('c', "421203051646"),
    ('d', "4046160503 031242"), ('e', "04444332120305 051636"), ('f', "40302126 1242"),
    ('g', "461605031242473818"), ('h', "0006 02324346"), ('i', "122226 1636 2020"),
    ('j', "2232372818 3030"), ('k', "0006 420446"), ('l', "10202536"), ('m', "0602324346 2226"),
    ('n', "0602324346"), ('o', "120305163645433212"), ('p', "08023243453606"),
    ('q', "48421203051646"), ('r', "0206 04223243"), ('s', "4212031434453606"),
    ('t', "10152636 0232"), ('u', "0205164642"), ('v', "022642"), ('w', "0216243642"),
    ('x', "0246 4206"), ('y', "0226 421808"), ('z', "02420646"),
    // Letters that are no plain letter with a mark.
    ('ı', "122226 1636"), ('ß', "06011020313223 2344453626"), ('ø', "120305163645433212 4206"),
    ('Ø', "100105163645413010 4006"), ('æ', "0212232546 24444332 3223 24040626"),
    ('Æ', "06204020 202646 1343"), ('œ', "12030516252312 24444332 3223 253646"),
    ('Œ', "401001051646 2026 2343"), ('ł', "10202536 1432"), ('Ł', "101646 0422"),
    ('đ', "4046160503 031242 2151"), ('Đ', "10304145361610 0323"), ('Ð', "10304145361610 0323"),
    ('ð', "103243453616050312 1232 1130"), ('þ', "0008 023243453606"), ('Þ', "0006 013142433404"),
    ('¡', "2020 2326"), ('¿', "2020 22230405163645"),
];

/// Marks, as above a small letter. Over a tall one they are lifted.
#[rustfmt::skip]
const MARKS_ABOVE: &[(char, &str)] = &[
    ('\u{300}', "1021"), ('\u{301}', "3021"), ('\u{302}', "112031"), ('\u{303}', "01103140"),
    ('\u{304}', "1131"), ('\u{306}', "00113140"), ('\u{307}', "2121"), ('\u{308}', "1111 3131"),
    ('\u{30a}', "1030311110"), ('\u{30b}', "2011 4031"), ('\u{30c}', "102130"),
];
const MARKS_BELOW: &[(char, &str)] =
    &[('\u{326}', "2718"), ('\u{327}', "263718"), ('\u{328}', "362748")];
const MISSING: &str = "0141460601";

pub(super) fn width(text: &str, size: f32) -> f32 {
    (text.nfc().count() as f32 * ADVANCE - (ADVANCE - 4.0)).max(0.0) * size / HEIGHT
}

/// The pen's path for one line, with its top left corner at `left`, `top`.
pub(super) fn outline(text: &str, left: f32, top: f32, size: f32) -> Option<Path> {
    let (mut path, unit) = (PathBuilder::new(), size / HEIGHT);
    for (index, letter) in text.nfc().enumerate() {
        for (strokes, lift) in parts(letter) {
            for stroke in strokes.split(' ') {
                for (step, [x, y]) in stroke.as_bytes().as_chunks().0.iter().enumerate() {
                    let x = left + (index as f32 * ADVANCE + f32::from(x - b'0')) * unit;
                    let y = top + (f32::from(y - b'0') - lift) * unit;
                    if step == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
                }
            }
        }
    }
    path.finish()
}

/// The strokes of a letter and of its marks, each with how far it is lifted.
fn parts(letter: char) -> Vec<(&'static str, f32)> {
    let find = |table: &[(char, &'static str)], wanted| {
        table.iter().find(|(known, _)| *known == wanted).map(|(_, strokes)| *strokes)
    };
    let marks: Vec<_> = letter.nfd().filter(|part| is_combining_mark(*part)).collect();
    let above: Vec<_> = marks.iter().filter_map(|mark| find(MARKS_ABOVE, *mark)).collect();
    let below = marks.iter().filter_map(|mark| find(MARKS_BELOW, *mark));
    let base = match letter.nfd().next().unwrap_or(letter) {
        'i' if !above.is_empty() => 'ı',
        base => base,
    };
    let lift = if base.is_uppercase() || "bdhklt".contains(base) { 2.4 } else { 0.4 };
    let unlifted = below.chain([find(GLYPHS, base).unwrap_or(MISSING)]).map(|it| (it, 0.0));
    unlifted.chain(above.into_iter().map(|strokes| (strokes, lift))).collect()
}

/// `text`, cut to at most `letters`.
pub(super) fn shorten(text: &str, letters: usize) -> String {
    match text.chars().nth(letters) {
        Some(_) => text.chars().take(letters.saturating_sub(2)).chain("..".chars()).collect(),
        None => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_letters_look_alike() {
        let accented = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœłčěřšžőűąęșÀÉÑÖÅØÇŁŽ";
        let mut seen = vec![parts('語')];
        for letter in ('!'..='~').chain(accented.chars()) {
            assert!(!seen.contains(&parts(letter)), "{letter}");
            seen.push(parts(letter));
        }
        assert_eq!(outline("e\u{301}", 0.0, 0.0, 6.0), outline("é", 0.0, 0.0, 6.0));
    }
}
