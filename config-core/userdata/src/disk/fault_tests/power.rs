//! What a folder may hold after a loss of power: what was synced, and any of what was not.

use std::collections::HashMap;
use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fastrand::Rng;

const SECTOR: usize = 512;

type Inode = u64;
/// Each name with its inode, and whether that is a folder.
type Names = Vec<(PathBuf, Inode, bool)>;

/// What has been synced under one root.
pub struct Synced {
    root: PathBuf,
    contents: HashMap<Inode, Vec<u8>>,
    folders: HashMap<Inode, Names>,
    /// Open, so that no inode is used twice.
    held: HashMap<Inode, File>,
}

/// How much of what was not synced has reached the disk.
pub enum Luck {
    Nothing,
    /// The names in the top two levels, and no content.
    OuterNames,
    /// Each folder's names and each sector, or not.
    Random(Rng),
}

impl Synced {
    /// All that is there now counts as synced.
    pub fn new(root: &Path) -> Self {
        let (contents, folders, held) = Default::default();
        let mut this = Self { root: root.into(), contents, folders, held };
        for path in paths(root).values() {
            this.sync(path);
        }
        this
    }

    pub fn sync(&mut self, path: &Path) {
        let inode = self.hold(path);
        if path.is_dir() {
            let names = names(path);
            names.iter().for_each(|(name, ..)| _ = self.hold(&path.join(name)));
            self.folders.insert(inode, names);
        } else {
            self.contents.insert(inode, fs::read(path).unwrap());
        }
    }

    /// Fills the empty folder `target`.
    pub fn lose_power(&self, target: &Path, mut luck: Luck) {
        self.restore(inode(&self.root), target, 0, &paths(&self.root), &mut luck);
    }

    fn restore(
        &self,
        folder: Inode,
        target: &Path,
        depth: usize,
        now: &HashMap<Inode, PathBuf>,
        luck: &mut Luck,
    ) {
        let has_new_names = match luck {
            Luck::Nothing => false,
            Luck::OuterNames => depth < 2,
            Luck::Random(random) => random.bool(),
        };
        let listed = match now.get(&folder) {
            Some(path) if has_new_names => names(path),
            _ => self.folders.get(&folder).cloned().unwrap_or_default(),
        };
        for (name, inode, is_folder) in listed {
            let target = target.join(name);
            if is_folder {
                fs::create_dir(&target).unwrap();
                self.restore(inode, &target, depth + 1, now, luck);
                continue;
            }
            let mut bytes = self.contents.get(&inode).cloned().unwrap_or_default();
            if let (Luck::Random(random), Some(path)) = (&mut *luck, now.get(&inode)) {
                tear(&mut bytes, &fs::read(path).unwrap(), random);
            }
            fs::write(target, bytes).unwrap();
        }
    }

    fn hold(&mut self, path: &Path) -> Inode {
        self.held.entry(inode(path)).or_insert_with(|| File::open(path).unwrap());
        inode(path)
    }
}

fn tear(synced: &mut Vec<u8>, written: &[u8], random: &mut Rng) {
    if random.bool() {
        synced.resize(written.len(), 0);
    }
    for (old, new) in synced.chunks_mut(SECTOR).zip(written.chunks(SECTOR)) {
        if old.len() == new.len() && random.bool() {
            old.copy_from_slice(new);
        }
    }
}

fn inode(path: &Path) -> Inode {
    fs::metadata(path).unwrap().ino()
}

fn names(folder: &Path) -> Names {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut names: Names =
        paths.map(|path| (path.file_name().unwrap().into(), inode(&path), path.is_dir())).collect();
    names.sort();
    names
}

fn paths(root: &Path) -> HashMap<Inode, PathBuf> {
    let mut all = HashMap::from([(inode(root), root.to_owned())]);
    for (name, inode, is_folder) in names(root) {
        if is_folder {
            all.extend(paths(&root.join(name)));
        } else {
            all.insert(inode, root.join(name));
        }
    }
    all
}
