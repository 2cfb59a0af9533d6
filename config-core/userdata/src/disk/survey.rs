//! Looks at a folder's three parts: finds the newest whole state, and what does not hold it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use config_core_declare::value::Text;

use super::copier::Database;
use super::copy::{self, Found, Seal};
use super::folder::Folder;
use super::history::{Stamp, WholeState};
use super::journal::{self, Journal, Replay, Tail};
use super::large;
use super::mark::{self, Mark};
use crate::error::{FORMAT, refuse_newer};
use crate::frames::Head;
use crate::record::needed_version;

/// With `panic = "abort"`, this is there while sled opens a database that has no seal. Damage may end
/// the process there, and the next start must not try again.
pub(super) const GUARD: &str = "sled.opening";

pub(super) struct Survey {
    pub format: u32,
    /// Its large values are still references.
    pub state: WholeState,
    /// If the journal holds that state.
    pub journal: Option<Journal>,
    /// Whether the copy may stay, and the state that it is sealed with.
    pub keeps_copy: bool,
    pub sealed_head: Option<Head>,
    /// If sled's database can be brought up to date from where it is.
    pub database: Option<Database>,
    /// Whether `commit` is whole, and does not claim more than there is.
    pub keeps_mark: bool,
    pub damaged: Vec<&'static str>,
    pub lost_data: bool,
    /// The state that lost a conflict.
    pub other_side: Option<WholeState>,
}

/// How the copy's state stands to the journal's.
#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Same,
    Behind,
    Ahead,
    Diverged,
}

/// What is known of the copy.
#[derive(Default)]
struct Copy {
    stamp: Option<Stamp>,
    /// Only if the journal does not make it needless.
    state: Option<WholeState>,
    seal: Option<Seal>,
    is_damaged: bool,
}

/// `known_version` is the newest that the game reads. Nothing is written but the [`GUARD`], and that
/// only if `may_write`.
pub(super) fn survey(folder: &Folder, known_version: u32, may_write: bool) -> io::Result<Survey> {
    // In this order, a game that is running can only have added to the journal since the others.
    let sealed = copy::sealed_stamp(&folder.inner(copy::FOLDER))?;
    let since = sealed.as_ref().map(|stamp| stamp.head.commit);
    let (mark, replay) = (Mark::read(folder)?, journal::replay(folder, since)?);
    let in_journal = replay.as_ref().map(|replay| needed_version(&replay.state.entries));
    refuse_newer(in_journal.max(mark.map(|mark| mark.version)).unwrap_or(0), known_version)?;

    let journal_has_all = replay.as_ref().zip(mark).is_some_and(|(replay, mark)| {
        mark.commit <= replay.state.stamp.head.commit
            && !matches!(replay.tail, Tail::LaterCommit(_))
    });
    let copy_has_more = sealed.zip(replay.as_ref()).is_some_and(|(stamp, replay)| {
        matches!(relation(&stamp, replay), Relation::Ahead | Relation::Diverged)
    });
    // A running game may be replacing its copy, so a reader looks into it only if it must.
    let copy = if journal_has_all && !copy_has_more && !may_write {
        Copy::default()
    } else {
        examine_copy(folder, replay.as_ref(), journal_has_all, may_write)?
    };
    // A first opening that was cut short leaves at most a journal without commits.
    let is_new = mark.is_none()
        && copy.stamp.is_none()
        && match &replay {
            Some(replay) => replay.heads == [Head::default()] && !replay.has_torn_tail(),
            None => [journal::FILE, mark::FILE, copy::FOLDER]
                .iter()
                .all(|n| !folder.path.join(n).exists()),
        };
    let mut survey = weigh(mark, replay, copy);
    refuse_newer(needed_version(&survey.state.entries), known_version)?;
    if is_new {
        (survey.damaged, survey.lost_data) = (Vec::new(), false);
    }
    Ok(survey)
}

fn examine_copy(
    store: &Folder,
    replay: Option<&Replay>,
    journal_has_all: bool,
    may_write: bool,
) -> io::Result<Copy> {
    let folder = copy::find(store)?;
    let damaged = |stamp| Copy { stamp, is_damaged: true, ..Copy::default() };
    match copy::inspect(&folder)? {
        Found::Empty => Ok(Copy::default()),
        Found::Damaged(stamp) => Ok(damaged(stamp)),
        Found::Sealed(seal) => {
            let stamp = Some(seal.stamp.clone());
            let relation = replay.map(|replay| relation(&seal.stamp, replay));
            if matches!(relation, Some(Relation::Same | Relation::Behind)) {
                return Ok(Copy { stamp, seal: Some(seal), ..Copy::default() });
            }
            let state = copy::read(&folder, Some(&seal))?;
            Ok(Copy { stamp, is_damaged: state.is_none(), state, seal: Some(seal) })
        }
        Found::Unsealed { .. } if store.has(GUARD)? => Ok(damaged(None)),
        Found::Unsealed { had_seal } => {
            let is_guarded = may_write && cfg!(panic = "abort");
            let guard = || store.create(GUARD)?.write_all(b"sled is being opened\n");
            let read = match is_guarded.then(guard) {
                Some(Err(error)) if journal_has_all => Err(error),
                _ => copy::read(&folder, None),
            };
            if is_guarded {
                let _ = store.remove(GUARD);
            }
            match read {
                Ok(None) => Ok(damaged(None)),
                Ok(Some(state)) => Ok(Copy {
                    stamp: Some(state.stamp.clone()),
                    // A state with a history was written with a seal.
                    is_damaged: had_seal || !state.stamp.history.is_empty(),
                    state: Some(state),
                    seal: None,
                }),
                // A full or read-only disk must not keep a healthy store shut.
                Err(_) if journal_has_all => Ok(Copy::default()),
                Err(error) => Err(error),
            }
        }
    }
}

fn relation(copy: &Stamp, replay: &Replay) -> Relation {
    let journal = &replay.state.stamp;
    if copy.head == journal.head {
        return Relation::Same;
    }
    let is_ahead = copy.head.commit > journal.head.commit;
    let passed = replay.heads.iter().find(|head| head.commit == copy.head.commit);
    let has_one_history = match passed {
        Some(head) => *head == copy.head,
        // Without a history, a torn journal has most likely lost its end. A whole one may as well be
        // another machine's, and a false alarm costs less than a lost save.
        None if is_ahead => copy.descends_from(journal).unwrap_or(replay.has_torn_tail()),
        None => {
            let is_just_behind = copy.head.commit + 1 == replay.heads[0].commit;
            journal.descends_from(copy).unwrap_or(is_just_behind)
        }
    };
    match (has_one_history, is_ahead) {
        (false, _) => Relation::Diverged,
        (true, true) => Relation::Ahead,
        (true, false) => Relation::Behind,
    }
}

fn weigh(mark: Option<Mark>, mut replay: Option<Replay>, copy: Copy) -> Survey {
    let changed = replay.as_mut().and_then(|replay| replay.changed.take());
    let relation = copy.stamp.as_ref().zip(replay.as_ref()).map(|(a, b)| relation(a, b));
    let (is_diverged, tail) =
        (relation == Some(Relation::Diverged), replay.as_ref().map(|r| r.tail));
    let (in_journal, journal) = replay.map(|replay| (replay.state, replay.journal)).unzip();
    let commits = |state: &Option<WholeState>| state.as_ref().map(|state| state.stamp.head.commit);
    let copy_wins = commits(&copy.state) > commits(&in_journal);
    let (state, loser) =
        if copy_wins { (copy.state, in_journal) } else { (in_journal, copy.state) };
    let (reached, other_side) = (commits(&state), loser.filter(|_| is_diverged));

    // The highest commit that any part knows of.
    let later = if let Some(Tail::LaterCommit(commit)) = tail { Some(commit) } else { None };
    let copied = copy.stamp.as_ref().map(|stamp| stamp.head.commit);
    let claimed = [mark.map(|mark| mark.commit), later, copied].into_iter().flatten().max();
    // Without the mark, the journal and the copy may both have lost their ends.
    let has_whole_end = match tail {
        _ if copy.is_damaged => false,
        Some(Tail::Nothing) => relation == Some(Relation::Same),
        Some(Tail::Zeros) => !copy_wins,
        _ => false,
    };
    let falls_short = reached.is_none() || reached < claimed;

    let is_journal_damaged = tail.is_none() || copy_wins || falls_short;
    let verdicts = [
        (copy::FOLDER, copy.is_damaged || is_diverged && !copy_wins),
        (journal::FILE, is_journal_damaged && (copy_wins || !is_diverged)),
        (mark::FILE, mark.is_none()),
    ];
    let keeps_copy = !verdicts[0].1;
    let (state, journal) = (state.unwrap_or_default(), journal.filter(|_| !copy_wins));
    let stays_format_1 =
        || mark.is_some_and(|it| it.format == 1) && !large::has_references(&state.entries);
    let seal = copy.seal.filter(|_| keeps_copy);
    Survey {
        format: journal
            .as_ref()
            .map_or_else(|| if stays_format_1() { 1 } else { FORMAT }, |it| it.format),
        state,
        journal,
        keeps_copy,
        sealed_head: seal.as_ref().map(|seal| seal.stamp.head),
        database: seal.and_then(|seal| {
            database(seal, if copy_wins { Some(BTreeSet::new()) } else { changed })
        }),
        keeps_mark: mark.is_some_and(|mark| Some(mark.commit) <= reached),
        damaged: verdicts
            .iter()
            .filter(|(_, is_damaged)| *is_damaged)
            .map(|(name, _)| *name)
            .collect(),
        lost_data: is_diverged || falls_short || mark.is_none() && !has_whole_end,
        other_side,
    }
}

/// `changed` has the keys that the store has changed since it was sealed, if that is known.
fn database(seal: Seal, changed: Option<BTreeSet<Text>>) -> Option<Database> {
    let Seal { files, is_by_key, changes, .. } = seal;
    let mut lacks = changed.filter(|_| !files.is_empty())?;
    lacks.extend(changes.into_keys());
    Some(Database { files, is_by_key, lacks })
}

impl Replay {
    fn has_torn_tail(&self) -> bool {
        matches!(self.tail, Tail::Torn | Tail::LaterCommit(_))
    }
}
