//! Atlases, as tools really export them.

use runtime_demo::animation::{Atlas, Sheet};
use tiny_skia::{Pixmap, Point};

use crate::fixture::*;

fn xml(regions: &[&str]) -> String {
    let region = |rest: &&str| format!("<SubTexture x='1' y='1' width='3' height='2' {rest}/>\n");
    let regions: String = regions.iter().map(region).collect();
    format!("<TextureAtlas imagePath='old.png'>\n{regions}</TextureAtlas>")
}

fn atlas(regions: &[&str]) -> Atlas {
    Atlas::parse(xml(regions).as_bytes()).unwrap()
}

/// Each pixel's red tells its place: 10 × row + column.
fn png() -> Vec<u8> {
    let pixels = (0..16).flat_map(|index| [index / 4 * 10 + index % 4, 0, 0, 255]).collect();
    let size = tiny_skia::IntSize::from_wh(4, 4).unwrap();
    Pixmap::from_vec(pixels, size).unwrap().encode_png().unwrap()
}

#[test]
fn encodings_quotes_and_a_bare_angle_bracket_read_alike() {
    let plain = xml(&["name='é<1' colour='red'"]);
    let declared = format!("<?xml version='1.0' encoding='UTF-16'?>{plain}");
    let wide = format!("\u{feff}{declared}");
    for bytes in [
        plain.replace('\'', "\"").replace("é<", "&#233;&lt;").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        wide.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        wide.into_bytes(),
        declared.into_bytes(),
    ] {
        assert_eq!(Atlas::parse(&bytes).unwrap().regions[0].name, "é<1");
    }
}

#[test]
fn numbers_may_be_fractional_and_a_bad_one_names_its_region() {
    let found = atlas(&["name='a' frameX='-0' frameY='-1.5' frameWidth='4.5' frameHeight='4'"]);
    assert_eq!(format!("{:?}", found.regions[0].frame), "Some([0.0, -1.5, 4.5, 4.0])");
    for bad in ["1,5", "NaN", "", "1e9"] {
        let text = xml(&["name='a'", &format!("name='b' pivotX='{bad}'")]);
        assert_has(Atlas::parse(text.as_bytes()).unwrap_err(), "line 3: region \"b\": `pivotX`");
    }
    let cut = xml(&["name='a'"]).replace("</TextureAtlas>", "");
    assert_has(Atlas::parse(cut.as_bytes()).unwrap_err(), "cut off");
}

#[test]
fn frames_go_by_exact_prefix_in_natural_order_and_share_a_pivot() {
    let names =
        ["name='walk10'", "name='Walk3'", "name='walk2' pivotX='1'", "name='walk11' pivotY='2'"];
    let found = atlas(&names);
    let frames: Vec<_> = found.frames("walk").map(|r| (&*r.name, r.pivot.unwrap())).collect();
    assert_eq!(frames, [("walk2", [1.0, 0.0]), ("walk10", [1.0, 0.0]), ("walk11", [0.0, 2.0])]);
    assert_eq!(found.frames("Walk").next().unwrap().pivot, None);
}

#[test]
fn sprites_come_upright_and_in_place_from_a_renamed_image() {
    let found = atlas(&[
        "name='a' rotated='true' frameX='-1' frameY='-2' frameWidth='6' frameHeight='8'",
        "name='b' frameX='-1' frameY='-2' frameWidth='6' frameHeight='0'",
    ]);
    let sheet = Sheet::load(found, "art/new.xml", |name| (name == "new.png").then(png)).unwrap();
    let cut = |index: usize| {
        let sprite = sheet.sprite(&sheet.atlas.regions[index]);
        let reds: Vec<_> = sprite.pixels.unwrap().pixels().iter().map(|p| p.red()).collect();
        (reds, sprite.offset, sprite.pivot)
    };
    let at = Point::from_xy;
    assert_eq!(cut(0), (vec![13, 23, 12, 22, 11, 21], at(1.0, 2.0), at(3.0, 4.0)));
    assert_eq!(cut(1), (vec![11, 12, 13, 21, 22, 23], at(0.0, 0.0), at(1.5, 1.0)));
}

#[test]
fn the_command_needs_the_image_only_for_a_contact_sheet() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write(folder, "a.xml", xml(&["name='run2'", "name='run1'"]));
    assert_has(run_in(folder, "atlas a.xml").1, "run*  2 frames");
    let listed: serde_json::Value = run_in(folder, "atlas a.xml --json").1.parse().unwrap();
    assert_eq!(listed[0]["name"], "run1");
    assert_has(run_in(folder, "atlas a.xml --screenshot s.png").2, "old.png or a.png");
    write(folder, "old.png", png());
    assert_eq!(run_in(folder, "atlas a.xml --screenshot s.png").0, 0);
    let sheet = Pixmap::load_png(folder.join("s.png")).unwrap();
    assert!(sheet.pixels().iter().any(|p| (p.red(), p.green(), p.blue()) == (23, 0, 0)));
}
