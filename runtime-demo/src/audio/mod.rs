//! Music and effects, mixed by rodio for the speakers and for a recording.

mod devices;
mod output;
mod settings;
mod sound;
mod speakers;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use config_core::Config;
use rodio::mixer::{self, Mixer};

use devices::Devices;
use output::Output;
pub use settings::*;
pub use sound::Sound;
use sound::{CHANNELS, RATE, Voice};

/// The sound of this name is played in a loop.
const MUSIC: &str = "music";

/// The game's sound.
pub struct Audio {
    settings: AudioSettingsApi,
    sounds: BTreeMap<String, Sound>,
    mixer: Mixer,
    output: Output,
    devices: Devices,
    /// A voice plays for as long as its owner is kept. An effect takes one that has no voice.
    music: Arc<()>,
    effects: [Arc<()>; AudioSettings::MAX_EFFECTS],
}

impl Audio {
    /// With no sounds and no speakers.
    pub fn new(config: &Config) -> Result<Self> {
        let (mixer, mix) = mixer::mixer(CHANNELS, RATE);
        let (settings, (sounds, music)) = (config.api::<AudioSettings>()?, Default::default());
        let devices = Devices::new(config, settings.device.clone())?;
        let effects = std::array::from_fn(|_| Arc::default());
        Ok(Self { settings, sounds, mixer, output: Output::new(mix), devices, music, effects })
    }

    /// Sends the mix to the chosen device.
    pub fn open_speakers(&mut self) -> Result<()> {
        self.devices.open(&self.output)
    }

    /// Also writes the mix to a WAV file, until [`finish`](Self::finish).
    pub fn record(&mut self, path: &Path) -> Result<()> {
        self.output.record(path).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Adds, replaces or removes the sound of a file such as `jump.wav`.
    pub fn set_sound(&mut self, file: &str, sound: Option<Sound>) {
        self.sounds.remove(file);
        self.sounds.extend(sound.map(|sound| (file.to_owned(), sound)));
        if stem(file) == MUSIC {
            self.music = Arc::default();
            if let Some(music) = self.find(MUSIC) {
                let volumes = [&self.settings.master_volume, &self.settings.music_volume];
                self.mixer.add(Voice::new(music, volumes, &self.music).looping());
            }
        }
    }

    /// Starts an effect, named as `jump`, `jump.wav` or `audio/jump.wav`.
    pub fn play(&self, name: &str) -> Result<()> {
        let sound = self.find(name.strip_prefix("audio/").unwrap_or(name)).with_context(|| {
            let known: Vec<_> = self.sounds.keys().map(|file| stem(file)).collect();
            format!("there is no sound {name:?}, only {}", known.join(", "))
        })?;
        if let Some(owner) = self.effects.iter().find(|owner| Arc::weak_count(owner) == 0) {
            let volumes = [&self.settings.master_volume, &self.settings.effect_volume];
            self.mixer.add(Voice::new(sound, volumes, owner));
        }
        Ok(())
    }

    /// Mixes one step's worth of sound, unless speakers are setting the pace, and follows the choice of device.
    pub fn step(&mut self) -> Result<()> {
        self.output.step();
        self.devices.follow(&self.output).context("cannot change the sound device")
    }

    /// Completes the recording, if there is one.
    pub fn finish(&mut self) -> Result<()> {
        self.devices.close();
        self.output.finish().context("cannot write the recording")
    }

    /// Of two files with one stem, the one in the format that is not bundled is the newcomer.
    fn find(&self, name: &str) -> Option<&Sound> {
        let formats = if name == MUSIC { ["", ".wav", ".ogg"] } else { ["", ".ogg", ".wav"] };
        formats
            .iter()
            .find_map(|format| self.sounds.get(&format!("{}{format}", name.to_lowercase())))
    }
}

fn stem(file: &str) -> &str {
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}
