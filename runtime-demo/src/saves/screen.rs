//! The load screen: what it lists, and what its keys do.

use anyhow::{Result, bail};
use tiny_skia::Pixmap;
use winit::keyboard::KeyCode;

use super::{Place, Save, Saves, list};
use crate::player::Progress;
use crate::view::{Card, Cards};

const LONGEST_TITLE: usize = 24;

/// The screen, while it is open.
pub struct LoadScreen {
    /// For each of [`Place::ALL`].
    saves: Vec<Option<Save>>,
    /// What to draw.
    pub cards: Cards,
    asking: Option<Question>,
}

/// What a key has led to.
pub enum Answer {
    /// The screen stays open.
    Stay,
    /// The game goes on as it was.
    Close,
    /// The game goes on from this save.
    Load(Progress),
    /// A new game begins, and is to be saved at once.
    New,
}

enum Question {
    Title(String),
    Delete,
}

impl LoadScreen {
    /// With the slot that is being played selected.
    pub fn new(saves: &Saves) -> Result<Self> {
        let selected = Place::ALL.iter().position(|place| place.title(&saves.playing).is_some());
        let cards = Cards { selected: selected.unwrap_or(0), ..Cards::default() };
        let mut screen = Self { saves: Vec::new(), cards, asking: None };
        screen.refresh(saves, None).map(|()| screen)
    }

    /// Takes a key, and the text that it typed.
    pub fn press(&mut self, saves: &mut Saves, key: KeyCode, text: &str) -> Result<Answer> {
        let outcome = match self.asking.take() {
            Some(question) => self.answer(saves, question, key, text).map(|()| Answer::Stay),
            None => self.obey(saves, key),
        };
        self.refresh(saves, outcome.as_ref().err().map(|error| format!("{error:#}")))?;
        Ok(outcome.unwrap_or(Answer::Stay))
    }

    /// The saves that can be loaded, and have no thumbnail.
    pub fn without_picture(&mut self) -> impl Iterator<Item = (&mut Card, &Progress)> {
        let all =
            self.cards.cards.iter_mut().zip(&self.saves).filter(|(card, _)| card.picture.is_none());
        all.filter_map(|(card, save)| Some((card, save.as_ref()?.progress.as_ref().ok()?)))
    }

    fn obey(&mut self, saves: &mut Saves, key: KeyCode) -> Result<Answer> {
        use KeyCode::*;
        let (selected, count) = (self.cards.selected, Place::ALL.len());
        match (key, Place::ALL[selected], &self.saves[selected]) {
            (Escape | KeyL | F2, ..) => return Ok(Answer::Close),
            (ArrowUp, ..) => self.cards.selected = (selected + count - 1) % count,
            (ArrowDown, ..) => self.cards.selected = (selected + 1) % count,
            (Enter | Space, _, Some(save)) => return saves.load(save).map(Answer::Load),
            (Enter | Space | KeyN, place @ Place::Numbered(_), None) => {
                saves.start_new(place);
                return Ok(Answer::New);
            }
            (KeyN, ..) => bail!("A new game needs an empty slot."),
            (KeyR, place @ Place::Numbered(_), Some(save)) => {
                self.asking =
                    Some(Question::Title(place.title(&save.name).unwrap_or_default().into()));
            }
            (KeyR, _, Some(_)) => bail!("An autosave keeps its name: copy it to a slot first."),
            (KeyC, place, Some(save)) => {
                let target = saves.copy(place, save)?;
                self.cards.selected =
                    Place::ALL.iter().position(|it| *it == target).unwrap_or(selected);
            }
            (Delete | Backspace, _, Some(_)) => self.asking = Some(Question::Delete),
            _ => {}
        }
        Ok(Answer::Stay)
    }

    fn answer(
        &mut self,
        saves: &mut Saves,
        question: Question,
        key: KeyCode,
        typed: &str,
    ) -> Result<()> {
        let Some(save) = &self.saves[self.cards.selected] else { return Ok(()) };
        match (question, key) {
            (Question::Delete, KeyCode::Enter) => saves.delete(save)?,
            (Question::Delete, _) | (_, KeyCode::Escape) => {}
            (Question::Title(title), KeyCode::Enter) if title.trim().is_empty() => {
                bail!("A slot needs a name.")
            }
            (Question::Title(title), KeyCode::Enter) => {
                saves.rename(Place::ALL[self.cards.selected], save, title.trim())?
            }
            (Question::Title(mut title), _) => {
                if key == KeyCode::Backspace {
                    title.pop();
                }
                let room = LONGEST_TITLE.saturating_sub(title.chars().count());
                title.extend(typed.chars().filter(|letter| !letter.is_control()).take(room));
                self.asking = Some(Question::Title(title));
            }
        }
        Ok(())
    }

    fn refresh(&mut self, saves: &Saves, refusal: Option<String>) -> Result<()> {
        self.saves = list(&saves.data)?;
        let all = Place::ALL.into_iter().zip(&self.saves);
        self.cards.cards = all.map(|(place, save)| card(saves, place, save.as_ref())).collect();
        let (selected, unsaved) = (self.cards.selected, saves.problem());
        self.cards.remark = refusal
            .or(unsaved.map(|why| format!("Nothing can be saved for now: {why}")))
            .unwrap_or_default();
        self.cards.keys = match (&self.asking, Place::ALL[selected], &self.saves[selected]) {
            (Some(Question::Title(title)), place, _) => {
                self.cards.cards[selected].title = place.slot_name(title) + "_";
                "Type, then press Enter   Esc: leave it"
            }
            (Some(Question::Delete), ..) => {
                self.cards.remark = "Delete this save? It cannot be brought back.".into();
                "Enter: delete   Any other key: keep it"
            }
            (_, Place::Numbered(_), None) => "Enter, N: new game   Esc: back",
            (_, Place::Autosave(_), None) => "Esc: back",
            (_, Place::Numbered(_), Some(_)) => {
                "Enter: load   R: rename   C: copy   Del: delete   Esc: back"
            }
            (_, Place::Autosave(_), Some(_)) => {
                "Enter: load   C: copy to a slot   Del: delete   Esc: back"
            }
        };
        Ok(())
    }
}

fn card(saves: &Saves, place: Place, save: Option<&Save>) -> Card {
    let Some(save) = save else {
        return Card { title: place.slot_name("Empty"), is_empty: true, ..Card::default() };
    };
    // Such as `2026-03-01T18:30:00Z`.
    let time = save.saved_at.map(|time| humantime::format_rfc3339_seconds(time).to_string());
    Card {
        title: save.name.clone(),
        picture: saves.thumbnail_of(save).and_then(|png| Pixmap::decode_png(&png).ok()),
        summary: save
            .progress
            .as_ref()
            .map(|it| format!("Level {}   {} gold", it.level, it.gold))
            .unwrap_or_default(),
        problem: save.progress.as_ref().err().map(|why| format!("Cannot be loaded: {why}")),
        date: time.map(|time| format!("{} {} UTC", &time[..10], &time[11..16])).unwrap_or_default(),
        is_playing: saves.playing == save.name,
        is_empty: false,
    }
}
