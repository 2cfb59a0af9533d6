//! The load screen, through the keys that a player presses.

use config_core::UserData;
use config_core::userdata::MemoryStorage;
use runtime_demo::saves::{latest_progress, store_options};
use runtime_demo::view::Cards;
use runtime_demo::{Game, bundled_settings};
use winit::keyboard::KeyCode::{self, *};

use crate::fixture::*;

fn launch(data: &UserData) -> Game {
    let mut game =
        Game::new(&bundled_settings().load().unwrap(), latest_progress(data).unwrap()).unwrap();
    game.save_to(data.clone()).unwrap();
    game
}

fn press(game: &mut Game, keys: &[KeyCode]) {
    keys.iter().for_each(|key| game.press(*key, ""));
    game.step();
}

fn reach(game: &mut Game, level: u32, gold: i64) {
    game.start_level(level).unwrap();
    game.progress.gold = gold;
    game.step();
}

fn screen(game: &Game) -> &Cards {
    &game.load_screen.as_ref().expect("it is closed").cards
}

fn rows(game: &Game) -> Vec<String> {
    screen(game)
        .cards
        .iter()
        .map(|card| format!("{} {}", card.title, card.summary).trim().replace("   ", " "))
        .collect()
}

#[test]
fn slots_are_made_renamed_copied_loaded_and_deleted() {
    let data = store_options().temporary().unwrap();
    let mut game = launch(&data);
    for (level, gold) in [(2, 10), (3, 20), (1, 30), (1, 31)] {
        reach(&mut game, level, gold);
    }
    press(&mut game, &[KeyL, KeyR]);
    press(&mut game, &[Backspace; 8]);
    game.press(KeyZ, "Zoë");
    press(&mut game, &[Enter, KeyC]);
    let autosaves = ["autosave Level 1 30 gold", "earlier autosave Level 3 20 gold"];
    assert_eq!(
        rows(&game),
        [["1: Zoë Level 1 31 gold", "2: Zoë Level 1 31 gold", "3: Empty"].as_slice(), &autosaves]
            .concat()
    );
    assert!(
        screen(&game)
            .cards
            .iter()
            .all(|card| card.is_empty || card.picture.is_some() && card.date.ends_with("UTC"))
    );

    press(&mut game, &[ArrowDown, KeyN]);
    assert_eq!((game.progress.gold, game.load_screen.is_none()), (0, true));
    press(&mut game, &[KeyL, KeyC]);
    assert_has(&screen(&game).remark, "All three slots");
    press(&mut game, &[ArrowUp, Delete, KeyX, ArrowUp, Delete, Enter]);
    assert_eq!(
        rows(&game)[..3],
        ["1: Empty", "2: Zoë Level 1 31 gold", "3: New game Level 1 0 gold"]
    );

    // Playing on from the earlier autosave keeps the newer one.
    press(&mut game, &[ArrowUp, Enter]);
    assert_eq!((game.progress.level, game.progress.gold), (3, 20));
    let newest =
        data.slot_list().unwrap().into_iter().filter_map(|slot| slot.saved_at).max().unwrap();
    wait_until(|| newest.elapsed().is_ok_and(|it| it.as_millis() > 1));
    reach(&mut game, 3, 21);
    press(&mut game, &[F2]);
    assert_eq!(rows(&game)[3..], ["autosave Level 3 21 gold", "earlier autosave Level 1 30 gold"]);
    assert_eq!(launch(&data).progress.gold, 21);
}

#[test]
fn a_slot_that_cannot_be_loaded_says_why_and_stays() {
    let storage = MemoryStorage::new();
    let beta = store_options().migration(2, |_| Ok(())).open_in(storage.clone()).unwrap();
    beta.slot("1: From the beta").unwrap().set("gold", &500).unwrap();
    drop(beta);
    let data = store_options().open_in(storage).unwrap();
    data.slot("3: Edited").unwrap().set("gold", "plenty").unwrap();

    let mut game = launch(&data);
    reach(&mut game, 2, 7);
    press(&mut game, &[KeyL, ArrowUp, Enter]);
    let problems: Vec<_> =
        screen(&game).cards.iter().map(|card| card.problem.clone().unwrap_or_default()).collect();
    assert_has(&problems[0], "a newer version of the game");
    assert_has(&problems[2], "`gold` holds another type");
    assert_eq!((&*rows(&game)[1], game.progress.gold), ("2: New game Level 2 7 gold", 7));
}

#[test]
fn the_progress_of_a_release_without_slots_is_the_first_slot() {
    let stored = repository().join("tests/stores/demo-01b464c");
    let folder = tempfile::tempdir().unwrap();
    for name in ["backup", "commit", "sled/conf", "sled/db", "sled/seal"] {
        write(folder.path(), name, std::fs::read(stored.join(name)).unwrap());
    }
    let data = store_options().open(&folder).unwrap();
    let mut game = launch(&data);
    assert_eq!((game.progress.best_times.len(), data.recovery()), (1, None));
    press(&mut game, &[KeyL]);
    assert_eq!(rows(&game)[0], "1: First game Level 2 14 gold");
    assert!(screen(&game).cards[0].is_playing && screen(&game).cards[0].picture.is_some());
}
